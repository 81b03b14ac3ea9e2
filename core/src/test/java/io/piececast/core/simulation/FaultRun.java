package io.piececast.core.simulation;

import static io.piececast.runtime.net.Scheduler.MILLISECOND;
import static io.piececast.runtime.net.Scheduler.SECOND;

import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastException;
import io.piececast.Counter;
import io.piececast.runtime.simulation.Invariants;
import io.piececast.runtime.simulation.SimHost;
import io.piececast.runtime.simulation.SimNetwork;
import io.piececast.runtime.simulation.SimSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** One seed: a swarm under random faults. Then the faults heal, and every receiver must finish and nothing may leak. */
final class FaultRun {
    private static final long LONG_FAULT_NANOS = 45 * SECOND;
    private static final long SHORT_FAULT_NANOS = 3 * SECOND;
    private static final long SETTLE_NANOS = 90 * SECOND;

    private final RandomGenerator random;
    private final SimNetwork network;
    private final Swarm swarm;
    private final long spanNanos;
    private final List<CompletableFuture<Void>> releases = new ArrayList<>();
    private long healedNanos;
    private boolean readsMayFail;
    private boolean destroyRequested;
    private boolean originPaused;

    private FaultRun(long seed) {
        random = new SplittableRandom(seed);
        network = new SimNetwork(random, chooseOneOf(50_000, MILLISECOND, 20 * MILLISECOND), 64);
        int size = random.nextInt((int) chooseOneOf(2, 4, 24, 96) * SimNode.PIECE_SIZE);
        double rate = chooseOneOf(2_000_000, 50_000_000);
        swarm = new Swarm(network, 1 + random.nextInt((int) chooseOneOf(3, 6, 14)), size, rate, isDurable(seed));
        if (swarm.manifest.layout().isDurable()) {
            for (SimNode receiver : swarm.receivers) {
                receiver.writesFile = random.nextBoolean();
                receiver.earlierCopy = random.nextBoolean() ? SimFile.createEarlierCopy(swarm.value, random) : null;
            }
        }
        swarm.listLiveNodes().forEach(node -> node.store.onDisk = random.nextBoolean());
        spanNanos = (long) (2e9 * size * network.payloadScale / rate) + 20 * network.delay;
    }

    /** Returns the run's fingerprint, or throws an {@link AssertionError}. */
    static long run(long seed) {
        FaultRun run = new FaultRun(seed);
        run.injectFaults();
        run.checkRecovery();
        run.checkNoLeaks();
        return run.network.events.fingerprint();
    }

    /** Returns whether the seed's value is cut by content, and so may have earlier copies and files. */
    static boolean isDurable(long seed) {
        return seed % 3 == 1;
    }

    private void injectFaults() {
        for (SimNode receiver : swarm.receivers) {
            swarm.readAfter(random.nextInt(4) == 0 ? random.nextLong(spanNanos) : 0, receiver);
            swarm.readAfter(random.nextLong(2 * spanNanos), receiver);
        }
        for (int remaining = random.nextInt(7); remaining > 0; remaining--) {
            network.events.schedule(random.nextLong(spanNanos), this::injectFault);
        }
        network.events.runFor(2 * spanNanos);
        network.events.runFor(Math.max(0, healedNanos - network.events.now()) + 1);
        network.corruptionRate = 0;
        swarm.receivers.forEach(receiver -> receiver.store.heal());
        network.events.runFor(SETTLE_NANOS);
        Invariants.check(swarm.receivers.stream().noneMatch(SimNode::isReading), "a read never ended");
        Invariants.check(releases.stream().allMatch(Future::isDone), "an unpersist or destroy never ended");
        for (SimNode receiver : swarm.receivers) {
            for (BroadcastException failure : receiver.failures) {
                Invariants.check(
                        failure instanceof BroadcastDestroyedException ? destroyRequested : readsMayFail,
                        "a read failed without a cause: " + failure);
            }
            receiver.failures.clear();
        }
    }

    private void injectFault() {
        SimNode victim = chooseNode();
        SimNode receiver = swarm.receivers.get(random.nextInt(swarm.receivers.size()));
        switch (random.nextInt(11)) {
            case 0 ->
                List.copyOf(victim.host.sockets).stream()
                        .filter(socket -> random.nextBoolean())
                        .forEach(SimSocket::reset);
            case 1 -> {
                SimHost to = chooseNode().host;
                network.partition(victim.host, to);
                network.events.schedule(
                        drawDurationNanos(victim == swarm.origin || to == swarm.origin.host),
                        () -> network.heal(victim.host, to));
            }
            case 2 -> {
                network.corruptionRate = random.nextDouble(0.1);
                network.events.schedule(random.nextLong(spanNanos), () -> network.corruptionRate = 0);
            }
            case 3 -> {
                originPaused |= victim == swarm.origin;
                victim.host.pause(drawDurationNanos(victim == swarm.origin));
            }
            case 4 -> receiver.host.kill();
            case 5 -> {
                readsMayFail = true;
                receiver.store.full = true;
            }
            case 6 -> {
                receiver.store.loseNextBlockRead();
                Stream.of(receiver.earlierCopy, receiver.file)
                        .filter(Objects::nonNull)
                        .forEach(file -> file.corrupt(random));
            }
            case 7 -> receiver.host.bytesPerSecond = swarm.origin.host.bytesPerSecond / 10;
            case 8 -> release(victim, false);
            case 9 -> receiver.host.run(receiver.node::evictOne);
            default -> {
                if (random.nextBoolean()) {
                    destroyRequested = true;
                    release(victim, true);
                } else {
                    readsMayFail = true;
                    swarm.origin.host.kill();
                }
            }
        }
    }

    private void release(SimNode node, boolean destroy) {
        node.host.run(() -> {
            CompletableFuture<Void> done = node.release(swarm.manifest, destroy);
            releases.add(done);
            network.events.schedule(SimNode.RELEASE_TIMEOUT.toNanos() + SECOND, () -> {
                if (node.host.isDead()) {
                    releases.removeIf(release -> release == done);
                } else if (node == swarm.origin && !originPaused) {
                    Invariants.check(done.isDone(), "the origin waited too long for a receiver");
                }
            });
        });
    }

    /** A receiver's own faults never cause a failed read. The origin's may, if they exceed the stall timeout. */
    private long drawDurationNanos(boolean ofOrigin) {
        boolean isLong = random.nextInt(4) == 0;
        long nanos = isLong ? LONG_FAULT_NANOS : random.nextLong(chooseOneOf(spanNanos, SHORT_FAULT_NANOS));
        readsMayFail |= isLong && ofOrigin;
        healedNanos = Math.max(healedNanos, network.events.now() + nanos);
        return nanos;
    }

    private void checkRecovery() {
        if (swarm.origin.host.isDead()) {
            return;
        }
        boolean destroyed =
                swarm.origin.node.findDestroyCallSite(swarm.manifest.id()).isPresent();
        List<SimNode> liveReceivers =
                swarm.receivers.stream().filter(node -> !node.host.isDead()).toList();
        if (destroyed) {
            Invariants.check(
                    liveReceivers.stream().allMatch(node -> node.store.isEmpty() && !node.hasValue),
                    "a copy outlived destroy");
        }
        liveReceivers.forEach(node -> swarm.readAfter(0, node));
        network.events.runFor(SETTLE_NANOS);
        for (SimNode node : liveReceivers) {
            boolean sawDestroy = node.failures.stream().anyMatch(BroadcastDestroyedException.class::isInstance);
            // A copy that could not reach the origin with its destroy has ended only in this node.
            boolean isExpected = destroyed ? sawDestroy : node.hasValue || (sawDestroy && destroyRequested);
            Invariants.check(isExpected, "a receiver did not finish after the faults had healed: " + node.failures);
        }
        if (random.nextInt(4) == 0) {
            swarm.receivers.get(0).host.pause(LONG_FAULT_NANOS);
        }
        originPaused = false;
        release(swarm.origin, true);
    }

    private void checkNoLeaks() {
        Invariants.check(
                network.events.runUntil(network.events::isIdle, 10 * SETTLE_NANOS), "timers or connections never end");
        for (SimNode node : swarm.listLiveNodes()) {
            Invariants.check(node.store.isEmpty(), "blocks or leases leaked");
            Invariants.check(!node.hasValue && node.node.listBroadcasts().isEmpty(), "a value leaked");
            Invariants.check(node.metrics.get(Counter.BYTES_IN_FLIGHT) == 0, "bytes are still in flight");
        }
    }

    private SimNode chooseNode() {
        int index = random.nextInt(swarm.receivers.size() + 1);
        return index == 0 ? swarm.origin : swarm.receivers.get(index - 1);
    }

    private long chooseOneOf(long... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
