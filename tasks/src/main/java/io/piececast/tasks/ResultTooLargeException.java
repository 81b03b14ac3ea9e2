package io.piececast.tasks;

import io.piececast.config.Units;

/** An action would have brought more to the driver than {@link Limits#result()} allows. */
public final class ResultTooLargeException extends TaskException {
    private static final long serialVersionUID = 1;

    ResultTooLargeException(String action, long limit) {
        super("The result of " + action + " is larger than the limit of " + Units.formatSize(limit)
                + ". Bring less to the driver, with take(n), top(n) or reduce, or write it out in foreachPartition."
                + " If the driver's heap can hold it, raise the limit with Limits.withResult.");
    }
}
