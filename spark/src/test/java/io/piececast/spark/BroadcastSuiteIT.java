package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Spark's own tests of broadcast, with even the smallest values sent through Piececast. */
@Tag("heavy")
class BroadcastSuiteIT {
    @Test
    void allPassButTheOneThatMatchesOnSparksClass() throws Exception {
        ScalaTestRun run = ScalaTestRun.execute(
                "suite", List.of("spark.piececast.min.size=0"), List.of("org.apache.spark.broadcast.BroadcastSuite"));
        assertThat(run.caseCount()).isEqualTo(18);
        assertThat(run.failures()).containsOnlyKeys("SPARK-39983 - Broadcasted value not cached on driver");
        assertThat(run.failures().values()).singleElement().asString().contains("MatchError", "PiececastBroadcast");
    }
}
