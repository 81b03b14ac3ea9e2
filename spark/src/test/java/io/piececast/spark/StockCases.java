package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Records the result of each job without the plugin. */
class StockCases {
    @ParameterizedTest
    @EnumSource
    void runsWithoutThePlugin(SampleJob job) {
        SampleJob.STOCK_RESULTS.put(job, job.run(SparkSetup.STOCK));
        assertThatThrownBy(() -> SparkCluster.of(SparkSetup.STOCK.context())).hasMessageContaining("spark.plugins=");
    }
}
