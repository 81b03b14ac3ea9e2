package io.piececast.core.simulation;

import static io.piececast.runtime.net.Scheduler.MILLISECOND;
import static io.piececast.runtime.net.Scheduler.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.core.swarm.policy.PieceSizePolicy;
import io.piececast.runtime.simulation.SimNetwork;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SimulationTest {
    @Test
    void theSwarmSurvivesRandomFaults() {
        long distinctRuns =
                LongStream.range(0, 500).map(Simulation::runSeed).distinct().count();
        assertThat(distinctRuns).isGreaterThan(450);
    }

    /** A piece from before an unpersist completes the next read, and the origin dies before it has answered the join. */
    @Test
    void aValueThatArrivedWithoutAJoinResponseIsStillDropped() {
        assertThat(Simulation.runSeed(10_667)).isNotZero();
    }

    @Test
    void aSeedReplaysExactly() {
        for (long seed = 0; seed < 30; seed++) {
            assertThat(Simulation.runSeed(seed)).isEqualTo(Simulation.runSeed(seed));
        }
    }

    @Test
    void receiversThatLagBehindTheOriginStillDecodeAsTheyGo() {
        assertThat(RateRun.run(8, 1 << 30, PieceSizePolicy.INITIAL, RateRun.Fault.ALL_SLOW, 1)
                        .halfRead())
                .isBetween(0.5, 0.7);
    }

    @Test
    void piecesThatAPeerRejectedWhileItOpenedItsFileAreFetchedFromItAfterwards() {
        Swarm swarm = createPair(128 << 10);
        SimNode early = swarm.receivers.get(0);
        SimNode late = swarm.receivers.get(1);
        early.openNanos = 100 * MILLISECOND;
        swarm.readAfter(0, early);
        swarm.network.events.runUntil(() -> early.file != null && early.file.length() == swarm.value.length, SECOND);
        swarm.readAfter(0, late);

        assertThat(swarm.network.events.runUntil(() -> late.hasValue, 10 * SECOND))
                .isTrue();
        // The origin would serve the rejected pieces only after a second.
        assertThat(late.finishNanos - late.startNanos).isBetween(100 * MILLISECOND, 900 * MILLISECOND);
    }

    @Test
    void aReceiverWithOneNeighbourReadsAtTheRateOfItsFetch() {
        Swarm swarm = createPair(32 << 10);
        SimNode late = swarm.receivers.get(1);
        swarm.readAfter(0, swarm.receivers.get(0));
        swarm.readAfter(200 * MILLISECOND, late);

        assertThat(swarm.network.events.runUntil(() -> late.hasValue, 10 * SECOND))
                .isTrue();
        assertThat((double) (late.halfReadNanos - late.startNanos) / (late.finishNanos - late.startNanos))
                .isLessThan(0.65);
    }

    /** The clock is simulated, so these ratios are the same on any machine. */
    @ParameterizedTest
    @EnumSource(names = {"NONE", "FROZEN", "SLOW"})
    void theOriginSendsOneCopyAndEveryLinkStaysBusy(RateRun.Fault fault) {
        RateRun.Result result = RateRun.run(12, 64 << 20, RateRun.createWarmPolicy(12), fault, 1);
        assertThat(result.overFloor()).isBetween(1.0, 1.15);
        assertThat(result.copies()).isBetween(1.0, 1.1);
    }

    /** A first broadcast has larger pieces, to spare new JVMs, and so a longer tail. */
    @Test
    void aFirstBroadcastAlsoSendsOneCopy() {
        RateRun.Result result = RateRun.run(12, 64 << 20, PieceSizePolicy.INITIAL, RateRun.Fault.NONE, 1);
        assertThat(result.overFloor()).isBetween(1.0, 1.25);
        assertThat(result.copies()).isBetween(1.0, 1.1);
    }

    /** The pieces have their real size here, from which the first timeouts and windows follow. */
    @Test
    void largePiecesOnASlowLinkAreNotAllRequestedFromTheOrigin() {
        int size = 16 << 20;
        SimNetwork network = new SimNetwork(new SplittableRandom(1), MILLISECOND, 1);
        Swarm swarm = new Swarm(network, 6, size, 512 << 10, 1e6, false);
        swarm.receivers.forEach(receiver -> swarm.readAfter(0, receiver));

        assertThat(network.events.runUntil(
                        () -> swarm.receivers.stream().allMatch(receiver -> receiver.hasValue), 300 * SECOND))
                .isTrue();
        assertThat((double) swarm.origin.host.bytesSent / size).isBetween(1.0, 1.1);
    }

    /** Returns two receivers that write a durable value to files. */
    private static Swarm createPair(int size) {
        SimNetwork network = new SimNetwork(new SplittableRandom(1), MILLISECOND / 10, 1);
        Swarm swarm = new Swarm(network, 2, size, 10e6, true);
        swarm.receivers.forEach(receiver -> receiver.writesFile = true);
        return swarm;
    }
}
