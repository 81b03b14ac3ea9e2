package io.piececast;

/** A value's bytes could not be fetched, or its origin could not be reached. A later call tries again. */
public final class FetchException extends BroadcastException {
    private static final long serialVersionUID = 1;

    public FetchException(String message) {
        super(message);
    }
}
