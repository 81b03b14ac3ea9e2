package io.piececast;

/** A token is truncated, modified, or of a format that this version does not read. */
public final class InvalidTokenException extends BroadcastException {
    private static final long serialVersionUID = 1;

    public InvalidTokenException(String message) {
        super(message);
    }
}
