package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.ConfigException;
import io.piececast.table.BroadcastTable;
import io.piececast.tasks.ClusterContract;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.TorrentBroadcast;
import org.junit.jupiter.api.Test;

/** Local mode, and a context's start and end. */
class LocalCases {
    @Test
    void onlyTablesUsePiececast() {
        JavaSparkContext context = SparkSetup.LOCAL.context();
        assertThat(context.broadcast(SampleJob.createRandomBytes(1 << 20))).isInstanceOf(TorrentBroadcast.class);
        var table = context.broadcast(BroadcastTable.copyOf(Map.of("Oslo", 47L)));
        assertThat(table).isInstanceOf(PiececastBroadcast.class);
        assertThat(context.parallelize(List.of("Oslo"))
                        .map(city -> table.value().get(city))
                        .collect())
                .containsExactly(47L);
    }

    @Test
    void aMisspeltSettingStopsTheContext() {
        SparkSetup.stopRunning();
        assertThatThrownBy(() -> new JavaSparkContext(SparkSetup.LOCAL.conf().set("spark.piececast.min.sise", "1m")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("piececast.min.size");
    }

    @Test
    void stoppedContextsLeaveNoThread() throws Exception {
        SparkSetup.LOCAL.context().broadcast(BroadcastTable.copyOf(Map.of("Oslo", 47L)));
        assertThat(listPiececastThreads()).isNotEmpty();
        SparkSetup.stopRunning();
        ClusterContract.waitUntil(() -> listPiececastThreads().isEmpty());
    }

    private static List<String> listPiececastThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("piececast-"))
                .toList();
    }
}
