package io.piececast;

import org.jspecify.annotations.Nullable;

/** A value could not be serialized or deserialized. */
public final class SerializationException extends BroadcastException {
    private static final long serialVersionUID = 1;

    public SerializationException(String message) {
        super(message);
    }

    public SerializationException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
