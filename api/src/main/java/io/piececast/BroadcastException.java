package io.piececast;

import org.jspecify.annotations.Nullable;

/** The base class of Piececast's exceptions. The message names the cause and, where there is one, the fix. */
public class BroadcastException extends RuntimeException implements Cloneable {
    private static final long serialVersionUID = 1;

    public BroadcastException(String message) {
        super(message);
    }

    public BroadcastException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Returns a copy with the current thread's stack trace, for a failure that several waiting threads share. */
    public final BroadcastException copyForCurrentThread() {
        try {
            BroadcastException copy = (BroadcastException) clone();
            copy.fillInStackTrace();
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
