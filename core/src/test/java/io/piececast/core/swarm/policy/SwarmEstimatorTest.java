package io.piececast.core.swarm.policy;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.runtime.net.Scheduler;
import org.junit.jupiter.api.Test;

class SwarmEstimatorTest {
    private static final long MIB = 1 << 20;

    private final SwarmEstimator estimator = new SwarmEstimator();

    @Test
    void theRateIsUnlimitedUntilAnotherHostJoins() {
        assertThat(estimator.getBytesPerSecond()).isZero();
        estimator.recordJoin(true, 1);
        estimator.recordTransfer(2000 * MIB, Scheduler.SECOND);
        assertThat(estimator.getBytesPerSecond()).isEqualTo(Long.MAX_VALUE);
        estimator.recordJoin(false, 2);
        assertThat(estimator.getBytesPerSecond()).isZero();
    }

    @Test
    void aHigherRateAppliesAtOnceAndALowerOneByHalves() {
        estimator.recordJoin(false, 1);
        estimator.recordTransfer(MIB, 1);
        assertThat(estimator.getBytesPerSecond()).as("after too short a push").isZero();
        estimator.recordTransfer(800 * MIB, Scheduler.SECOND);
        assertThat(estimator.getBytesPerSecond()).isEqualTo(800 * MIB);
        for (long expected : new long[] {400, 200, 150, 150}) {
            estimator.recordTransfer(300 * MIB, 2 * Scheduler.SECOND);
            assertThat(estimator.getBytesPerSecond()).isEqualTo(expected * MIB);
        }
    }

    @Test
    void theLargestSwarmIsRemembered() {
        estimator.recordJoin(false, 40);
        estimator.recordJoin(false, 1);
        assertThat(estimator.createPieceSizePolicy().receiverCount()).isEqualTo(40);
    }

    @Test
    void jvmsCountAsNewUntilTheyHaveSwarmed() {
        estimator.recordJoin(false, 1);
        assertThat(estimator.createPieceSizePolicy().earlierSwarmCount()).isZero();
        estimator.recordSwarm();
        assertThat(estimator.createPieceSizePolicy().earlierSwarmCount()).isOne();
    }
}
