package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.table.BroadcastTable;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.TorrentBroadcast;
import org.junit.jupiter.api.Test;

/** On a Spark that lacks the field which the plugin sets. */
class MissingFieldCases {
    @Test
    void theJobRunsOnStockAndPlainHandlesStillWork() {
        JavaSparkContext context = SparkSetup.LOCAL.context();
        var table = context.broadcast(BroadcastTable.copyOf(Map.of("Oslo", 47L)));
        Broadcast<Long> plain = BroadcastManager.getDefault().broadcast(100L);
        assertThat(table).isInstanceOf(TorrentBroadcast.class);
        assertThat(context.parallelize(List.of("Oslo"))
                        .map(city -> table.value().get(city) + plain.value())
                        .collect())
                .containsExactly(147L);
    }
}
