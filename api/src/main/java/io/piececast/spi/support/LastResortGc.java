package io.piececast.spi.support;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The library's only request for a garbage collection. Thread-safe.
 *
 * <p>Mappings, files and off-heap blocks that are freed through unreachable handles put no pressure on the heap, so an
 * idle heap may keep them for days. Their owners call {@link #collect} when they reach a bound, as the JDK does for direct
 * buffers.
 *
 * <p>Collections are rate-limited: each is followed by a pause as long as it took, between 10 ms and 1 s. A request
 * within the pause is delayed and not dropped, since callers rely on it for their bounds.
 */
public final class LastResortGc {
    private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MAX_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final LastResortGc SHARED = new LastResortGc(System::gc);

    private final Runnable collector;
    private final AtomicLong startedCount = new AtomicLong();
    private long pauseEndNanos = System.nanoTime();

    LastResortGc(Runnable collector) {
        this.collector = collector;
    }

    /**
     * Returns after a collection that started during this call. Concurrent callers share one. An interrupt does not end
     * the wait, and stays set.
     */
    public static void collect() {
        SHARED.awaitCollection();
    }

    /** Returns the number of collections that this JVM has run for {@link #collect}. */
    public static long collectionCount() {
        return SHARED.startedCount.get();
    }

    void awaitCollection() {
        long countAtRequest = startedCount.get();
        boolean interrupted = false;
        synchronized (this) {
            while (startedCount.get() == countAtRequest) {
                long nowNanos = System.nanoTime();
                if (nowNanos - pauseEndNanos >= 0) {
                    runCollection(nowNanos);
                } else {
                    try {
                        TimeUnit.NANOSECONDS.timedWait(this, pauseEndNanos - nowNanos);
                    } catch (InterruptedException _) {
                        interrupted = true;
                    }
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void runCollection(long startNanos) {
        startedCount.incrementAndGet();
        collector.run();
        long endNanos = System.nanoTime();
        pauseEndNanos = endNanos + Math.clamp(endNanos - startNanos, MIN_PAUSE_NANOS, MAX_PAUSE_NANOS);
    }
}
