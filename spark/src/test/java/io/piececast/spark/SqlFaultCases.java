package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spark.sql.PiececastBuildExec;
import java.util.Set;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Joins while executors end, and then under I/O encryption. */
@TestMethodOrder(MethodOrderer.MethodName.class)
class SqlFaultCases {
    @Test
    void aJoinSurvivesTheLossOfAnExecutorOnEitherSide() {
        SparkSession session = SparkSetup.DEFAULT.session().newSession();
        Set<String> executors = SparkSetup.DEFAULT.queryExecutors(() -> true).keySet();
        UDF1<Long, Long> haltOnce = id -> {
            TaskContext task = TaskContext.get();
            if (id == SqlClusterCases.ROW_COUNT - 1 && task.attemptNumber() == 0 && task.stageAttemptNumber() == 0) {
                Runtime.getRuntime().halt(1);
            }
            return id;
        };
        session.udf().register("halt_once", haltOnce, DataTypes.LongType);
        SqlRun run = SqlRun.execute(
                session, SqlClusterCases.createJoin("halt_once(id) >= 0").replace("sum(n)", "sum(halt_once(n))"));
        assertThat(run.rows()).containsExactly(SqlClusterCases.EXPECTED_JOIN);
        assertThat(run.countMappedRelations()).isOne();
        assertThat(SparkSetup.DEFAULT.queryExecutors(() -> true).keySet()).isNotEqualTo(executors);
    }

    @Test
    void underEncryptionJoinsStayOnStockAndTablesWork() {
        SparkSession session = SparkSetup.HARDENED.session();
        SqlRun run = SqlRun.execute(session, SqlClusterCases.createJoin("true"));
        assertThat(run.rows()).containsExactly(SqlClusterCases.EXPECTED_JOIN);
        assertThat(run.findNodes(PiececastBuildExec.class)).isEmpty();
        SqlClusterCases.checkTableInFunctionsAndFeeds(SparkSetup.HARDENED);
    }
}
