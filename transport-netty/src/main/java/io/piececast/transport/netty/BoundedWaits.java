package io.piececast.transport.netty;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Bounded waits for cleanup, which must complete on an interrupted thread too. */
final class BoundedWaits {
    private static final System.Logger LOG = System.getLogger("io.piececast");

    private BoundedWaits() {}

    /** Waits for at most the given time. */
    interface TimedWait {
        void await(long timeoutNanos) throws InterruptedException, ExecutionException, TimeoutException;
    }

    static void awaitUninterruptibly(long timeoutSeconds, TimedWait wait) {
        long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds);
        boolean interrupted = false;
        while (true) {
            try {
                wait.await(deadlineNanos - System.nanoTime());
                break;
            } catch (InterruptedException e) {
                interrupted = true;
            } catch (ExecutionException | TimeoutException e) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "The netty transport did not close cleanly within " + timeoutSeconds + " s",
                        e);
                break;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
