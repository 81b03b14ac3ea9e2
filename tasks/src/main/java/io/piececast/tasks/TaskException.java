package io.piececast.tasks;

import io.piececast.BroadcastException;
import org.jspecify.annotations.Nullable;

/** A job failed. If a task threw, the cause is its exception, with the worker's stack. */
public class TaskException extends BroadcastException {
    private static final long serialVersionUID = 1;

    public TaskException(String message) {
        super(message);
    }

    public TaskException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
