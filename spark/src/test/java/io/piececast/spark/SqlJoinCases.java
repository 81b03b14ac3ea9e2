package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One random join of each type, against Spark's own relations. {@link SqlFullCases} has many more. */
class SqlJoinCases {
    static void checkRandomJoin(int seed) {
        SparkSession session = SqlRun.openSession(SparkSetup.LOCAL);
        String query = new RandomJoin(seed).prepare(session);
        SqlRun run = SqlRun.compareWithStock(session, query);
        // AQE may drop a join whose result is empty, and a subquery with some keys becomes a nested loop.
        boolean isHashJoin = query.contains("broadcast(b)")
                || !run.findNodes(BroadcastHashJoinExec.class).isEmpty();
        if (isHashJoin && !run.rows().isEmpty()) {
            assertThat(run.countMappedRelations()).as(query).isOne();
        }
    }

    static IntStream listSeeds() {
        return IntStream.range(0, RandomJoin.JOIN_TYPE_COUNT);
    }

    @ParameterizedTest(name = "{displayName} {0}")
    @MethodSource("listSeeds")
    void randomJoinEqualsStock(int seed) {
        checkRandomJoin(seed);
    }
}
