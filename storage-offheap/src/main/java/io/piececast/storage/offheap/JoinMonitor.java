package io.piececast.storage.offheap;

import io.piececast.spi.DaemonThreads;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Detects when another store joins a group of which this store is the sole holder. Its thread runs only while there are
 * such groups, and polls one file for all of them. Thread-safe.
 */
final class JoinMonitor {
    private static final long MIN_POLL_MILLIS = 10;

    /** Well under the second after which a joining store stops waiting and fetches for itself. */
    private static final long MAX_POLL_MILLIS = 200;

    /** Most joins come soon after a group is created, so the interval grows with the age of the newest. */
    private static final int POLLS_PER_AGE = 20;

    private final SequencedMap<SharedBlockFile, Runnable> watched = new LinkedHashMap<>();
    private long lastAddedNanos;
    private @Nullable Thread thread;

    /** {@code onJoin} runs at most once, on the monitor's thread. */
    synchronized void add(SharedBlockFile blocks, Runnable onJoin) {
        watched.put(blocks, onJoin);
        lastAddedNanos = System.nanoTime();
        if (thread == null) {
            thread = new DaemonThreads("store-monitor").newThread(this::run);
            thread.start();
        }
    }

    synchronized void remove(SharedBlockFile blocks) {
        if (watched.remove(blocks) != null && watched.isEmpty()) {
            notifyAll();
        }
    }

    private void run() {
        long handledSignal = -1;
        for (SharedBlockFile newest; (newest = awaitNextPoll()) != null; ) {
            long signal = newest.readJoinSignal();
            if (signal != handledSignal) {
                handledSignal = signal;
                for (Map.Entry<SharedBlockFile, Runnable> entry : copyWatched()) {
                    if (!entry.getKey().isSoleHolder()) {
                        remove(entry.getKey());
                        entry.getValue().run();
                    }
                }
            }
        }
    }

    /** Returns null once nothing is watched, and the thread must then end. */
    private synchronized @Nullable SharedBlockFile awaitNextPoll() {
        try {
            if (!watched.isEmpty()) {
                long ageMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastAddedNanos);
                TimeUnit.MILLISECONDS.timedWait(
                        this, Math.clamp(ageMillis / POLLS_PER_AGE, MIN_POLL_MILLIS, MAX_POLL_MILLIS));
            }
        } catch (InterruptedException _) {
            // Only an empty set ends this thread, and an early poll is harmless.
        }
        if (watched.isEmpty()) {
            thread = null;
            return null;
        }
        return watched.lastEntry().getKey();
    }

    private synchronized List<Map.Entry<SharedBlockFile, Runnable>> copyWatched() {
        return List.copyOf(new LinkedHashMap<>(watched).entrySet());
    }
}
