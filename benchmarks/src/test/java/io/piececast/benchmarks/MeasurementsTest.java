package io.piececast.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;

class MeasurementsTest {
    @Test
    void aTransferToRealReceiversIsTimedAndCounted() {
        try (BenchmarkSession session = new BenchmarkSession(
                new NetworkSpec(2, 0).withoutSharing(), SystemUnderTest.PIECECAST, new BenchmarkOptions())) {
            Sample sample = Measurements.measureHealthy(session, Payloads.MIB_32);

            assertThat(sample.get(Sample.SECONDS)).isGreaterThan(sample.get("broadcast_s"));
            assertThat(sample.get("wire_MiB")).isBetween(32.0, 33.0);
            assertThat(sample.get("origin.sent_MiB")).isGreaterThanOrEqualTo(32);
            assertThat(sample.get("receivers.decodes")).isEqualTo(2);
            assertThat(sample.get(PiececastCluster.FIRST_CPU)).isGreaterThan(sample.get("receivers.cpu_s") / 2);
        }
    }

    @Test
    void newJvmsHaveOpenManagersThatHaveBroadcastNothing() {
        try (BenchmarkSession session =
                new BenchmarkSession(new NetworkSpec(1, 0), SystemUnderTest.NO_FLAGS, new BenchmarkOptions())) {
            BenchmarkCluster cluster = session.getCluster();

            assertThat(cluster.callOnAll(MeasurementsTest::countOpenManagers)).containsExactly(1L, 1L);
            assertThat(cluster.callOnAll(
                            () -> (long) ManagerProbe.getManager().broadcasts().size()))
                    .containsExactly(0L, 0L);
            assertThat(cluster.getOrigin()
                            .call(() -> List.copyOf(
                                    ManagementFactory.getRuntimeMXBean().getInputArguments())))
                    .filteredOn(flag -> !flag.startsWith("-D"))
                    .containsExactly("-XX:MaxHeapFreeRatio=100");

            session.restartWithoutManagers();

            assertThat(session.getCluster().callOnAll(MeasurementsTest::countOpenManagers))
                    .containsExactly(0L, 0L);
        }
    }

    private static long countOpenManagers() {
        return Double.isNaN(ManagerProbe.collectMetrics().getOrDefault(ManagerProbe.CPU_SINCE_OPEN, Double.NaN))
                ? 0
                : 1;
    }
}
