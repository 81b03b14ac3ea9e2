package io.piececast.runtime.simulation;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;

/** Hosts on one switch, and the faults between them. */
public final class SimNetwork {
    public final EventQueue events = new EventQueue();
    public final RandomGenerator random;
    public final List<SimHost> hosts = new ArrayList<>();

    /** One way, in nanoseconds. */
    public final long delay;

    /** A piece takes this many times its real bytes on a link, so that large values need no large memory. */
    public final int payloadScale;

    /** The share of frames in which a bit is flipped. */
    public double corruptionRate;

    private final Set<List<SimHost>> partitions = new HashSet<>();

    public SimNetwork(RandomGenerator random, long delay, int payloadScale) {
        this.random = random;
        this.delay = delay;
        this.payloadScale = payloadScale;
    }

    public SimHost addHost(double bytesPerSecond) {
        SimHost host = new SimHost(this, hosts.size(), bytesPerSecond);
        hosts.add(host);
        return host;
    }

    SimHost getHost(InetSocketAddress address) {
        return hosts.get(ByteBuffer.wrap(address.getAddress().getAddress()).getShort(2));
    }

    boolean isPartitioned(SimHost from, SimHost to) {
        return !partitions.isEmpty() && partitions.contains(List.of(from, to));
    }

    /** Delays what one host sends another. As with TCP, it arrives after {@link #heal}. */
    public void partition(SimHost from, SimHost to) {
        partitions.add(List.of(from, to));
    }

    public void heal(SimHost from, SimHost to) {
        partitions.remove(List.of(from, to));
        List.copyOf(from.sockets).forEach(from::requestUplink);
    }
}
