package io.piececast.core.swarm.policy;

import static io.piececast.runtime.net.Scheduler.MILLISECOND;
import static io.piececast.runtime.net.Scheduler.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InFlightWindowTest {
    private static final int MIN_SIZE = 2;

    private final InFlightWindow window = new InFlightWindow(1 << 20, MIN_SIZE, 30 * MILLISECOND);

    @Test
    void aFullWindowGrowsUpTo32MiBWhileThereIsNoQueue() {
        addSamples(3, MILLISECOND);
        assertThat(window.size()).isEqualTo(MIN_SIZE + 3);
        addSamples(100, MILLISECOND);
        assertThat(window.size()).isEqualTo(32);
    }

    @Test
    void aWindowThatIsNotFullDoesNotGrow() {
        window.addSample(MILLISECOND, MIN_SIZE - 1);
        assertThat(window.size()).isEqualTo(MIN_SIZE);
    }

    @Test
    void queueingDelayShrinksItToTheMinimum() {
        addSamples(10, MILLISECOND);
        addSamples(4, 32 * MILLISECOND);
        assertThat(window.size()).isEqualTo(MIN_SIZE + 8);
        addSamples(100, 32 * MILLISECOND);
        assertThat(window.size()).isEqualTo(MIN_SIZE);
    }

    @Test
    void theTimeoutFollowsTheLatencyAndIgnoresOneOutlier() {
        addSamples(1, MILLISECOND);
        assertThat(window.getTimeoutNanos()).isEqualTo(150 * MILLISECOND);
        addSamples(1, 60 * SECOND);
        assertThat(window.getTimeoutNanos()).isLessThan(250 * MILLISECOND);
        addSamples(200, 100 * MILLISECOND);
        assertThat(window.getTimeoutNanos()).isBetween(599 * MILLISECOND, 600 * MILLISECOND);
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "64, 1", "256, 4", "65536, 15"})
    void theFirstTimeoutLetsAPieceCrossASlowLink(int pieceKib, long expectedSeconds) {
        assertThat(new InFlightWindow(pieceKib << 10, MIN_SIZE, 30 * MILLISECOND).getTimeoutNanos())
                .isEqualTo(expectedSeconds * SECOND);
    }

    @Test
    void aLargeMinimumIsReachedStepByStepAndGivenUpOnASlowLink() {
        InFlightWindow pushes = new InFlightWindow(1 << 20, 24, 30 * MILLISECOND);
        assertThat(pushes.size()).isEqualTo(3);
        for (int sample = 0; sample < 30; sample++) {
            pushes.addSample(100 * MILLISECOND, 1);
        }
        assertThat(pushes.size()).isEqualTo(24);
        for (int sample = 0; sample < 60; sample++) {
            pushes.addSample(2 * SECOND, 1);
        }
        assertThat(pushes.size()).isEqualTo(2);
    }

    private void addSamples(int count, long latencyNanos) {
        for (int sample = 0; sample < count; sample++) {
            window.addSample(latencyNanos, window.size());
        }
    }
}
