package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spark.sql.PiececastBuildExec;
import org.junit.jupiter.api.RepeatedTest;

/** On a Spark whose relations have a method that the plugin does not know. */
class ChangedRelationCases {
    @RepeatedTest(2)
    void joinsRunOnStock() {
        SparkSetup.stopRunning();
        SqlRun run = SqlRun.execute(SqlRun.openSession(SparkSetup.LOCAL), SqlClusterCases.createJoin("true"));
        assertThat(run.rows()).containsExactly(SqlClusterCases.EXPECTED_JOIN);
        assertThat(run.findNodes(PiececastBuildExec.class)).isEmpty();
    }
}
