package io.piececast.core.swarm.policy;

import static io.piececast.runtime.net.Scheduler.MILLISECOND;
import static io.piececast.runtime.net.Scheduler.SECOND;

/**
 * How many pieces to keep in flight on one path. It grows while the queueing delay, which is the latency above the
 * minimum seen, stays under a target, and shrinks otherwise.
 */
final class InFlightWindow {
    /** The target queueing delay of a receiver's requests. */
    static final long PULL_QUEUE_NANOS = 30 * MILLISECOND;

    /** Higher, so that pushes do not yield to requests on a receiver's link: the whole swarm waits for them. */
    static final long PUSH_QUEUE_NANOS = 40 * MILLISECOND;

    private static final long MIN_TIMEOUT_NANOS = 150 * MILLISECOND;
    private static final int TIMEOUT_FACTOR = 6;
    private static final int MAX_WINDOW_BYTES = 32 << 20;

    /** Before the first sample the link may be slow. A premature timeout adds load, which causes further ones. */
    static final long MIN_INITIAL_TIMEOUT_NANOS = SECOND;

    private static final long MAX_INITIAL_TIMEOUT_NANOS = 15 * SECOND;
    private static final int INITIAL_BYTES_PER_SECOND = 64 << 10;
    private static final int MAX_INITIAL_BYTES = 3 << 20;

    /** Past this queueing delay the window shrinks below {@code minSize}, so that pieces arrive within the stall timeout. */
    private static final long SLOW_LINK_QUEUE_NANOS = SECOND;

    private static final int MIN_SLOW_LINK_SIZE = 2;

    private final long queueNanos;
    private final long initialTimeoutNanos;
    private final int minSize;
    private final int maxSize;
    private double size;
    private long minLatencyNanos = Long.MAX_VALUE;
    private long smoothedLatencyNanos;

    InFlightWindow(int pieceSize, int minSize, long queueNanos) {
        this.queueNanos = queueNanos;
        this.maxSize = Math.clamp(MAX_WINDOW_BYTES / pieceSize, 2, 1024);
        this.minSize = Math.min(minSize, maxSize);
        this.size = Math.min(this.minSize, Math.max(MIN_SLOW_LINK_SIZE, MAX_INITIAL_BYTES / pieceSize));
        this.initialTimeoutNanos = Math.clamp(
                SECOND * pieceSize / INITIAL_BYTES_PER_SECOND, MIN_INITIAL_TIMEOUT_NANOS, MAX_INITIAL_TIMEOUT_NANOS);
    }

    /** {@code inFlightCount} includes the piece that was measured. */
    void addSample(long latencyNanos, int inFlightCount) {
        minLatencyNanos = Math.min(minLatencyNanos, latencyNanos);
        // Capped, so that one piece delayed by a pause does not dominate the average.
        long cappedNanos = Math.min(latencyNanos, 2 * getTimeoutNanos());
        smoothedLatencyNanos = smoothedLatencyNanos == 0
                ? latencyNanos
                : smoothedLatencyNanos + (cappedNanos - smoothedLatencyNanos) / 8;
        if (latencyNanos > minLatencyNanos + SLOW_LINK_QUEUE_NANOS) {
            size = Math.max(Math.min(minSize, MIN_SLOW_LINK_SIZE), size - 0.5);
        } else if (size < minSize) {
            size = Math.min(minSize, size + 1);
        } else if (latencyNanos > minLatencyNanos + queueNanos) {
            size = Math.max(minSize, size - 0.5);
        } else if (inFlightCount >= size() && smoothedLatencyNanos <= minLatencyNanos + queueNanos) {
            size = Math.min(maxSize, size + (latencyNanos < minLatencyNanos + queueNanos / 2 ? 1 : 0.25));
        }
    }

    int size() {
        return (int) size;
    }

    long getLatencyNanos() {
        return smoothedLatencyNanos;
    }

    /** Returns the age at which a piece is overdue. */
    long getTimeoutNanos() {
        return smoothedLatencyNanos == 0
                ? initialTimeoutNanos
                : Math.max(MIN_TIMEOUT_NANOS, TIMEOUT_FACTOR * smoothedLatencyNanos);
    }

    /** Reduces the smoothed latency by 1/64, so that an idle slow peer is retried. */
    void decayLatency() {
        smoothedLatencyNanos -= smoothedLatencyNanos / 64;
    }
}
