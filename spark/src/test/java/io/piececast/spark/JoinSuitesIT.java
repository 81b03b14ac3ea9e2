package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Spark's own tests of joins, with even the smallest build sides mapped. */
@Tag("heavy")
class JoinSuitesIT {
    @Test
    void allPass() throws Exception {
        ScalaTestRun run = ScalaTestRun.execute(
                "join-suites",
                List.of("spark.piececast.sql.enabled=true", "spark.piececast.sql.min.size=0"),
                Stream.of(
                                "execution.BroadcastExchangeSuite",
                                "execution.BroadcastExchangeExecSparkSuite",
                                "execution.joins.BroadcastJoinSuite",
                                "execution.joins.BroadcastJoinSuiteAE",
                                "DataFrameJoinSuite",
                                "JoinSuite",
                                "DynamicPartitionPruningV1SuiteAEOn")
                        .map(suite -> "org.apache.spark.sql." + suite)
                        .toList());
        assertThat(run.log()).contains("Tests: succeeded 179, failed 0");
        // In local mode only a table is published, so these are mapped relations.
        assertThat(run.log().lines().filter(line -> line.contains(": published ")))
                .hasSizeGreaterThan(100);
    }
}
