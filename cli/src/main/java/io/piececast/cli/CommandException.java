package io.piececast.cli;

import io.piececast.BroadcastException;

/** An expected failure, which is printed as its message without a stack trace. */
final class CommandException extends BroadcastException {
    private static final long serialVersionUID = 1;

    CommandException(String message) {
        super(message);
    }

    CommandException(String message, Throwable cause) {
        super(message, cause);
    }
}
