package io.piececast.core.swarm.policy;

/**
 * Estimates the link rate and swarm size of an origin's next broadcast from its earlier ones. One thread at a time may
 * update it, and any thread may read it.
 */
@SuppressWarnings("NonAtomicVolatileUpdate")
public final class SwarmEstimator {
    /** A shorter transfer measures mostly its ramp-up. */
    private static final long MIN_SAMPLE_BYTES = 8 << 20;

    private volatile boolean hasLocalReceiver;
    private volatile boolean hasRemoteReceiver;
    private volatile long measuredBytesPerSecond;
    private volatile int maxReceiverCount;
    private volatile int swarmCount;

    /** Returns 0 if the rate is unknown, and {@link Long#MAX_VALUE} while every receiver has been on this host. */
    public long getBytesPerSecond() {
        return hasLocalReceiver && !hasRemoteReceiver ? Long.MAX_VALUE : measuredBytesPerSecond;
    }

    /** Expects the most receivers that one broadcast has had at once. */
    public PieceSizePolicy createPieceSizePolicy() {
        return new PieceSizePolicy(maxReceiverCount, swarmCount);
    }

    /** A swarm has got its first member. Values that are fetched from the origin alone do not count. */
    public void recordSwarm() {
        swarmCount = (int) Math.min(Integer.MAX_VALUE, swarmCount + 1L);
    }

    public void recordJoin(boolean isLocal, int receiverCount) {
        hasLocalReceiver |= isLocal;
        hasRemoteReceiver |= !isLocal;
        maxReceiverCount = Math.max(maxReceiverCount, receiverCount);
    }

    /** Noise can only slow a transfer down, so one sample lowers the estimate by half at most. */
    public void recordTransfer(long bytes, long nanos) {
        if (bytes >= MIN_SAMPLE_BYTES && hasRemoteReceiver) {
            measuredBytesPerSecond = Math.max(measuredBytesPerSecond / 2, (long) (bytes * 1e9 / Math.max(1, nanos)));
        }
    }
}
