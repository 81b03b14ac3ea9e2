package io.piececast.core.simulation;

import static io.piececast.runtime.net.Scheduler.MILLISECOND;
import static io.piececast.runtime.net.Scheduler.SECOND;

import io.piececast.core.swarm.policy.PieceSizePolicy;
import io.piececast.runtime.simulation.Invariants;
import io.piececast.runtime.simulation.SimHost;
import io.piececast.runtime.simulation.SimNetwork;
import java.util.List;
import java.util.OptionalLong;
import java.util.SplittableRandom;

/** One value to many receivers on modelled links of 400 Mbit/s, with a round trip of 0.2 ms and no limit on CPU. */
final class RateRun {
    private static final double BYTES_PER_SECOND = 50e6;
    private static final long DELAY = MILLISECOND / 10;

    /** A fault of the first receiver, or of all of them. */
    enum Fault {
        NONE,
        FROZEN,
        SLOW,
        ALL_SLOW,
        STAGGERED
    }

    /**
     * @param overFloor the slowest healthy receiver's time from its arrival, over the value's time on one link
     * @param copies the origin's egress over the value's size
     * @param controlShare the origin's control traffic, in and out, over the value's size
     * @param halfRead the largest share of its time that a receiver took to read the first half
     */
    record Result(double overFloor, double copies, double controlShare, double halfRead) {}

    private RateRun() {}

    /** Returns the policy of an origin that has sent several values to these receivers. */
    static PieceSizePolicy createWarmPolicy(int receivers) {
        return new PieceSizePolicy(receivers, Integer.MAX_VALUE);
    }

    static Result run(int receivers, long size, PieceSizePolicy pieceSizes, Fault fault, long seed) {
        int payloadScale = pieceSizes.choosePieceSize(OptionalLong.of(size)) / SimNode.PIECE_SIZE;
        SimNetwork network = new SimNetwork(new SplittableRandom(seed), DELAY, payloadScale);
        Swarm swarm = new Swarm(network, receivers, (int) (size / payloadScale), BYTES_PER_SECOND, false);
        double wire = (double) swarm.manifest.layout().wireSize() * payloadScale;
        long floor = swarm.origin.host.getTransmitNanos((long) wire);
        for (SimNode receiver : swarm.receivers) {
            swarm.readAfter(
                    network.random.nextLong(fault == Fault.STAGGERED ? 5 * SECOND : 10 * MILLISECOND), receiver);
        }
        SimHost first = swarm.receivers.get(0).host;
        switch (fault) {
            case FROZEN -> network.events.schedule(floor / 2, () -> first.pause(100 * floor));
            case SLOW -> first.bytesPerSecond /= 10;
            case ALL_SLOW -> swarm.receivers.forEach(receiver -> receiver.host.bytesPerSecond /= 2);
            default -> {}
        }
        List<SimNode> healthy =
                swarm.receivers.subList(fault == Fault.FROZEN || fault == Fault.SLOW ? 1 : 0, receivers);
        long slowest = 0;
        double halfRead = 0;
        for (SimNode node : healthy) {
            Invariants.check(
                    network.events.runUntil(() -> node.hasValue, 50 * floor + 5 * SECOND),
                    "a receiver did not finish: " + node.failures);
            long time = node.finishNanos - node.startNanos;
            slowest = Math.max(slowest, time);
            halfRead = Math.max(halfRead, (double) (node.halfReadNanos - node.startNanos) / time);
        }
        return new Result(
                (double) slowest / floor,
                swarm.origin.host.bytesSent / wire,
                swarm.origin.host.controlBytes / wire,
                halfRead);
    }
}
