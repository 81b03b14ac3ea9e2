package io.piececast.runtime.concurrent;

import io.piececast.SerializationException;
import io.piececast.spi.DaemonThreads;
import java.lang.management.ManagementFactory;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a serialization that overflowed its thread's stack, on a temporary thread with a large one. Only the pages
 * that the recursion reaches take memory, and they are freed when that thread ends.
 */
public enum LargeStack {
    WRITE(256L << 20),
    /** Reading takes more stack than writing, and whatever was written must be readable. */
    READ(768L << 20);

    private static final int MAX_CAUSE_COUNT = 32;
    private static final int MAX_IDLE_CHECKS = 6;

    private final long stackBytes;

    LargeStack(long stackBytes) {
        this.stackBytes = stackBytes;
    }

    /** Returns whether {@code failure} or one of its causes is a {@link StackOverflowError}. */
    public static boolean isOverflow(Throwable failure) {
        Throwable cause = failure;
        for (int count = 0; cause != null && count < MAX_CAUSE_COUNT; count++, cause = cause.getCause()) {
            if (cause instanceof StackOverflowError) {
                return true;
            }
        }
        return false;
    }

    /** Runs {@code operation} on the current thread, and through {@link #call} if it overflows that thread's stack. */
    public <T extends @Nullable Object, X extends Exception> T callWithFallback(ScopedValue.CallableOp<T, X> operation)
            throws X {
        try {
            return operation.call();
        } catch (Exception | StackOverflowError e) {
            if (!isOverflow(e)) {
                throw e;
            }
        }
        return call(operation);
    }

    /**
     * Runs {@code operation} on a large stack, with the caller's context class loader, and waits for it to end. An
     * interrupt is forwarded to it, and stays set on the caller.
     *
     * @throws SerializationException if {@code operation} needs a lock that the caller holds
     */
    @SuppressWarnings("unchecked") // The operation throws only X and unchecked exceptions.
    public <T extends @Nullable Object, X extends Exception> T call(ScopedValue.CallableOp<T, X> operation) throws X {
        FutureTask<T> task = new FutureTask<>(operation::call);
        Thread worker = new DaemonThreads("large-stack", stackBytes).newThread(task);
        worker.setContextClassLoader(Thread.currentThread().getContextClassLoader());
        worker.start();
        try {
            return awaitResult(task, worker);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (X) (e.getCause() instanceof Exception failure ? failure : e);
        }
    }

    private static <T extends @Nullable Object> T awaitResult(FutureTask<T> task, Thread worker)
            throws ExecutionException {
        boolean isInitializingClass = CallerLocks.isInStaticInitializer();
        boolean interrupted = false;
        long lastCpuNanos = -1;
        int idleCheckCount = 0;
        try {
            while (true) {
                try {
                    return task.get(CallerLocks.CHECK_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
                } catch (InterruptedException _) {
                    interrupted = true;
                    worker.interrupt();
                } catch (TimeoutException _) {
                    // A thread that waits for a class's initialization is RUNNABLE, and uses no CPU time.
                    if (isInitializingClass && worker.getState() == Thread.State.RUNNABLE) {
                        long cpuNanos = ManagementFactory.getThreadMXBean().getThreadCpuTime(worker.threadId());
                        idleCheckCount = cpuNanos >= 0 && cpuNanos == lastCpuNanos ? idleCheckCount + 1 : 0;
                        lastCpuNanos = cpuNanos;
                    }
                    if (idleCheckCount >= MAX_IDLE_CHECKS || CallerLocks.blocksThread(worker)) {
                        task.cancel(true);
                        throw new SerializationException("This value is nested too deeply for the calling thread's"
                                + " stack, and no other thread can process it while the caller holds a lock that it"
                                + " needs. Make this call outside the synchronized block or static initializer, or"
                                + " raise -Xss.");
                    }
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
