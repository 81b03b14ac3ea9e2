package io.piececast.tasks;

import com.google.common.util.concurrent.Uninterruptibles;
import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Lifetime;
import io.piececast.StoreFullException;
import io.piececast.spi.support.LastResortGc;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Creates broadcasts that are destroyed when their handles become unreachable. Their bytes are off the heap, so a loop
 * can fill the store without causing a garbage collection. A full store therefore requests one before the call fails.
 */
final class GcScopedBroadcasts {
    private static final Duration MAX_BACKOFF = Duration.ofMillis(512);

    private GcScopedBroadcasts() {}

    static <T extends @Nullable Object> Broadcast<T> publish(BroadcastManager manager, T value, String callSite) {
        for (boolean isFirstAttempt = true; ; isFirstAttempt = false) {
            try {
                return manager.broadcast(value, Lifetime.WHILE_REACHABLE, callSite);
            } catch (StoreFullException e) {
                int liveCount = manager.broadcasts().size();
                boolean freed = liveCount > 0 && collectAndAwaitCleanup(manager, liveCount);
                // Always retry once, since a cleanup may have finished just before liveCount was read.
                if (!freed && !isFirstAttempt) {
                    throw e;
                }
            }
        }
    }

    /** Returns whether fewer than {@code liveCount} broadcasts remain. The manager destroys them on its own thread. */
    private static boolean collectAndAwaitCleanup(BroadcastManager manager, int liveCount) {
        LastResortGc.collect();
        for (Duration backoff = Duration.ofMillis(16);
                backoff.compareTo(MAX_BACKOFF) <= 0;
                backoff = backoff.plus(backoff)) {
            Uninterruptibles.sleepUninterruptibly(backoff);
            if (manager.broadcasts().size() < liveCount) {
                return true;
            }
        }
        return false;
    }
}
