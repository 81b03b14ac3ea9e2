package io.piececast.feed.subscriber;

import io.piececast.feed.support.FeedExecutors;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Frees one manager's replaced versions that were read without a pin, once their users are done. Thread-safe. */
final class DeferredCleanups {
    private final FeedExecutors executors;
    private final Duration linger;
    private final ReachabilityCleanups reachabilityCleanups;
    private final Set<Runnable> lingeringCleanups = ConcurrentHashMap.newKeySet();
    private final Set<ThreadHolds> threadHolds = ConcurrentHashMap.newKeySet();
    private volatile boolean isClosed;

    /** {@code linger} is {@code piececast.feed.linger}. */
    DeferredCleanups(FeedExecutors executors, Duration linger) {
        this.executors = executors;
        this.linger = linger;
        this.reachabilityCleanups = new ReachabilityCleanups(executors::runCleanup);
    }

    /** Frees the versions whose users are gone. Call it periodically. */
    void sweep() {
        threadHolds.removeIf(ThreadHolds::sweep);
        reachabilityCleanups.sweep();
    }

    /** Runs all cleanups now, and later ones immediately. */
    void close() {
        isClosed = true;
        threadHolds.forEach(ThreadHolds::releaseAll);
        lingeringCleanups.forEach(this::endLinger);
        reachabilityCleanups.close();
    }

    void runAfterLinger(Runnable cleanup) {
        lingeringCleanups.add(cleanup);
        var _ = executors.schedule(linger, () -> endLinger(cleanup));
        if (isClosed) {
            endLinger(cleanup);
        }
    }

    /** Runs {@code cleanup} once {@code users} are cleared. The linger before that covers paths derived from them. */
    void runWhenUnreachable(List<Reference<Object>> users, Runnable cleanup) {
        runAfterLinger(() -> reachabilityCleanups.add(users, cleanup));
    }

    /** Requests a garbage collection if a version waits for one, for a caller whose store is full. */
    void collectUnreachable() {
        reachabilityCleanups.collectUnreachable();
    }

    ThreadHolds createThreadHolds() {
        ThreadHolds holds = new ThreadHolds();
        threadHolds.add(holds);
        return holds;
    }

    private void endLinger(Runnable cleanup) {
        if (lingeringCleanups.remove(cleanup)) {
            executors.runCleanup(cleanup);
        }
    }
}
