package io.piececast.feed.support;

import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.WARNING;

import io.piececast.spi.DaemonThreads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The threads for the work of one manager's feeds that must not run under the protocol lock. Thread-safe. */
public final class FeedExecutors {
    public static final System.Logger LOG = System.getLogger("io.piececast");

    /** The role in the names of the worker threads. */
    public static final String WORKER_ROLE = "feed";

    private static final int KEEP_ALIVE_SECONDS = 10;
    private static final int SHUTDOWN_TIMEOUT_SECONDS = 2;

    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, new DaemonThreads("feed-timer"), new ThreadPoolExecutor.DiscardPolicy());

    /** Each feed uses a few threads at most. The pool has no limit, so that a stalled feed delays no other. */
    private final ThreadPoolExecutor workers = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            KEEP_ALIVE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            new DaemonThreads(WORKER_ROLE),
            new ThreadPoolExecutor.DiscardPolicy());

    /** The queue is bounded by the number of versions that were in use. */
    private final ThreadPoolExecutor cleanupExecutor = new ThreadPoolExecutor(
            0,
            1,
            KEEP_ALIVE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DaemonThreads("feed-cleanup"),
            (task, _) -> task.run());

    public FeedExecutors() {
        // A cancelled refresh must not keep its class loader reachable until its delay expires.
        timer.setRemoveOnCancelPolicy(true);
    }

    /** Runs {@code task}, which must not block, after {@code delay}. Drops it after {@link #close}. */
    public Future<?> schedule(Duration delay, Runnable task) {
        return timer.schedule(() -> runAndLogFailure(task), TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
    }

    /** Runs {@code task} repeatedly until {@link #close}. */
    public void scheduleRepeating(Duration interval, Runnable task) {
        var _ = timer.scheduleWithFixedDelay(
                () -> runAndLogFailure(task), interval.toNanos(), interval.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Runs a task that may block or call user code, under a context class loader. Drops it after {@link #close}. */
    public void runOnWorker(@Nullable ClassLoader classLoader, Runnable task) {
        workers.execute(() -> {
            Thread thread = Thread.currentThread();
            ClassLoader previous = thread.getContextClassLoader();
            thread.setContextClassLoader(classLoader != null ? classLoader : previous);
            try {
                runAndLogFailure(task);
            } finally {
                thread.setContextClassLoader(previous);
            }
        });
    }

    /** Runs tasks in order, for threads that must not block. After {@link #close}, the caller runs the task. */
    public void runCleanup(Runnable task) {
        cleanupExecutor.execute(() -> runAndLogFailure(task));
    }

    /** Interrupts the workers, finishes the queued cleanups, and waits up to 2 s for each pool. */
    public void close() {
        timer.shutdownNow();
        workers.shutdownNow();
        cleanupExecutor.shutdown();
        try {
            for (ExecutorService pool : List.of(timer, workers, cleanupExecutor)) {
                pool.awaitTermination(SHUTDOWN_TIMEOUT_SECONDS, TimeUnit.SECONDS);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    static void runAndLogFailure(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            LOG.log(ERROR, "A feed's task failed", e);
        }
    }

    /** Closes a user's resource, and logs a failure instead of throwing it. */
    public static void closeAndLogFailure(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception | LinkageError e) {
            LOG.log(WARNING, "Could not close " + resource.getClass().getName(), e);
        }
    }
}
