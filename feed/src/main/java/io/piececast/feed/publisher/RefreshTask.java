package io.piececast.feed.publisher;

import io.piececast.feed.support.FeedExecutors;
import io.piececast.runtime.concurrent.CallerLocks;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a refresh repeatedly, with a fixed delay after each run, until it is cancelled. Thread-safe. */
final class RefreshTask {
    private final FeedExecutors executors;
    private final Duration period;
    private final Consumer<RefreshTask> refresh;
    private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
    private @Nullable Future<?> nextRun;
    private volatile boolean isCancelled;

    /** {@code refresh} runs under the caller's context class loader. */
    RefreshTask(FeedExecutors executors, Duration period, Consumer<RefreshTask> refresh) {
        this.executors = executors;
        this.period = period;
        this.refresh = refresh;
    }

    void start() {
        // On another thread the refresh would wait for the initializer, which may then wait for the first version.
        if (CallerLocks.isInStaticInitializer()) {
            runAndReschedule();
        } else {
            scheduleRun(Duration.ZERO);
        }
    }

    /** Does not interrupt a running refresh, since that would close the channels that the user's code reads. */
    synchronized void cancel() {
        isCancelled = true;
        if (nextRun != null) {
            nextRun.cancel(false);
        }
    }

    boolean isCancelled() {
        return isCancelled;
    }

    private void runAndReschedule() {
        try {
            if (!isCancelled) {
                refresh.accept(this);
            }
        } finally {
            scheduleRun(period);
        }
    }

    private synchronized void scheduleRun(Duration delay) {
        if (!isCancelled) {
            nextRun = executors.schedule(delay, () -> executors.runOnWorker(classLoader, this::runAndReschedule));
        }
    }
}
