package io.piececast;

import org.jspecify.annotations.Nullable;

/** A value or a block does not fit within the store's budgets, or its directory cannot be written. */
public final class StoreFullException extends BroadcastException {
    private static final long serialVersionUID = 1;

    public StoreFullException(String message) {
        super(message);
    }

    public StoreFullException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
