package io.piececast.feed.subscriber;

import io.piececast.BroadcastException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Retains, for each thread, the version that it last read from one {@link FeedView} without a pin. The garbage
 * collector cannot tell when a closeable result is unused, since closing it takes a strong reference. Thread-safe.
 */
final class ThreadHolds {
    /** Idle threads could otherwise keep one version each. */
    private static final int MAX_HELD_VERSIONS = 16;

    private final Map<Thread, ViewVersion> versions = new ConcurrentHashMap<>();
    private volatile boolean isViewClosed;

    /**
     * Moves the current thread's hold to {@code version} and returns its value, or null if it has been freed. Takes no
     * lock if the thread holds it already.
     *
     * @throws BroadcastException if other threads hold too many older versions
     */
    @Nullable
    Object tryHold(ViewVersion version) {
        Thread thread = Thread.currentThread();
        if (versions.get(thread) != version) {
            release(thread);
            if (!version.wasReadWithoutPin()) {
                requireCapacity();
            }
            if (!version.tryRetain()) {
                return null;
            }
            versions.put(thread, version);
        }
        return version.tryReadWithoutPin();
    }

    void release(Thread thread) {
        ViewVersion version = versions.remove(thread);
        if (version != null) {
            version.release();
        }
    }

    /** Records that no thread can read a newer version any more. */
    void markViewClosed() {
        isViewClosed = true;
    }

    /** Releases the holds of threads that are done, and returns whether this object is of no further use. */
    boolean sweep() {
        releaseIf(thread -> !thread.isAlive() || (isViewClosed && isIdle(thread)));
        return isViewClosed && versions.isEmpty();
    }

    void releaseAll() {
        releaseIf(_ -> true);
    }

    private void requireCapacity() {
        if (countVersions() >= MAX_HELD_VERSIONS) {
            releaseIf(ThreadHolds::isIdle);
            if (countVersions() >= MAX_HELD_VERSIONS) {
                throw new BroadcastException("Other threads may still use " + MAX_HELD_VERSIONS + " older set-up"
                        + " results of this feed, which they got from value() or await(). Use pin() instead, so"
                        + " that each result can be closed after its last use.");
            }
        }
    }

    private long countVersions() {
        return versions.values().stream().distinct().count();
    }

    private void releaseIf(Predicate<Thread> isDone) {
        versions.forEach((thread, version) -> {
            if (isDone.test(thread) && versions.remove(thread, version)) {
                version.release();
            }
        });
    }

    /** A thread with only the JDK's frames on its stack has ended, or is a pool's worker between tasks. */
    private static boolean isIdle(Thread thread) {
        return Arrays.stream(thread.getStackTrace()).allMatch(frame -> "java.base".equals(frame.getModuleName()));
    }
}
