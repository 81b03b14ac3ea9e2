package io.piececast.benchmarks;

/**
 * Where a case runs: host 0 is the origin's, and hosts from 1 have a receiver each.
 *
 * @param mbit each link's rate in both directions, or 0 for loopback
 * @param sharing whether the JVMs of one host may fetch a value once between them
 * @param heapMiB the heap of a receiver, and of a Spark executor
 * @param roundTripMillis the latency that is added between any two shaped hosts
 */
public record NetworkSpec(int receiverCount, int mbit, boolean sharing, int heapMiB, int roundTripMillis) {
    /** Four receivers on this machine's loopback, which needs no root. */
    public static final NetworkSpec LOOPBACK = new NetworkSpec(4, 0);

    /** The fraction of a link's rate that is TCP payload, with 1,448 bytes in a frame of 1,514. */
    private static final double TCP_EFFICIENCY = 1448.0 / 1514;

    /** A network with host sharing and the usual heaps. */
    public NetworkSpec(int receiverCount, int mbit) {
        this(receiverCount, mbit, true, mbit > 0 ? 1536 : 3072, 0);
    }

    /** Returns this with every receiver fetching for itself. */
    public NetworkSpec withoutSharing() {
        return new NetworkSpec(receiverCount, mbit, false, heapMiB, roundTripMillis);
    }

    /** Returns this with other heaps. */
    public NetworkSpec withHeapMiB(int heap) {
        return new NetworkSpec(receiverCount, mbit, sharing, heap, roundTripMillis);
    }

    /** Returns this shaped network with another rate. */
    public NetworkSpec withMbit(int rate) {
        return new NetworkSpec(receiverCount, rate, sharing, heapMiB, roundTripMillis);
    }

    /** Returns this shaped network with a delay, which needs Python 3 and tap devices. */
    public NetworkSpec withRoundTripMillis(int millis) {
        return new NetworkSpec(receiverCount, mbit, sharing, heapMiB, millis);
    }

    /** Returns whether this needs the {@link NamespaceNetwork}. */
    public boolean isShaped() {
        return mbit > 0;
    }

    /** Returns the minimum time to send {@code bytes} over one link. */
    public double getMinTransferSeconds(long bytes) {
        return bytes * 8 / (mbit * 1e6 * TCP_EFFICIENCY);
    }

    /** Returns the heap of the origin, and of Spark's driver. */
    public int getOriginHeapMiB() {
        return Math.max(4096, heapMiB);
    }

    @Override
    public String toString() {
        String topology = isShaped()
                ? receiverCount + " hosts at " + mbit + " Mbit/s"
                : "loopback, " + receiverCount + " receivers";
        return topology + (roundTripMillis > 0 ? ", " + roundTripMillis + " ms" : "") + (sharing ? "" : ", no sharing");
    }
}
