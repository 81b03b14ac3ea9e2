package io.piececast.spark;

import static io.piececast.tasks.ClusterContract.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.table.BroadcastTable;
import io.piececast.tasks.Cluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.SparkFiles;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.python.PythonBroadcast;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Cases that must pass on a cluster with the plugin, under any job settings. */
abstract class PluginCases {
    final SparkSetup setup;
    final JavaSparkContext context;

    PluginCases(SparkSetup setup) {
        this.setup = setup;
        this.context = setup.context();
    }

    static long getCounter(Counter counter) {
        return BroadcastManager.getDefault().counters().get(counter);
    }

    static String serializeToString(Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return bytes.toString(StandardCharsets.ISO_8859_1);
    }

    /** Broadcasts a table of one text, has each executor read it, and looks for the text in all that Spark has on disk. */
    boolean isTablePlaintextOnDisk() throws IOException {
        String text = UUID.randomUUID().toString();
        var table = context.broadcast(BroadcastTable.copyOf(Map.of("text", text)));
        assertThat(setup.collectAnswers(() -> table.value().get("text"))).containsOnly(text);
        try {
            return containsText(Path.of("scratch"), text);
        } finally {
            table.destroy();
        }
    }

    /** Skips what disappears during the search, since the running JVMs keep deleting their temporary files. */
    private static boolean containsText(Path path, String text) throws IOException {
        try {
            if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                return Files.isRegularFile(path)
                        && Files.readString(path, StandardCharsets.ISO_8859_1).contains(text);
            }
            try (DirectoryStream<Path> children = Files.newDirectoryStream(path)) {
                for (Path child : children) {
                    if (containsText(child, text)) {
                        return true;
                    }
                }
                return false;
            }
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    @ParameterizedTest
    @EnumSource
    void resultEqualsStockResult(SampleJob job) {
        long sentBytesBefore = getCounter(Counter.BYTES_SENT);
        assertThat(job.run(setup)).isEqualTo(SampleJob.STOCK_RESULTS.get(job));
        assertThat(getCounter(Counter.BYTES_SENT) - sentBytesBefore).isGreaterThan(200_000);
    }

    private static long getStoredBytes() {
        return getCounter(Counter.STORE_MEMORY_BYTES) + getCounter(Counter.STORE_DISK_BYTES);
    }

    /** Waits until no executor's store has grown by as much as half of {@code size} over {@code bytesBefore}. */
    private void awaitPiecesDropped(Map<String, Long> bytesBefore, int size) throws Exception {
        waitUntil(() -> setup.queryExecutors(PluginCases::getStoredBytes).entrySet().stream()
                .allMatch(stored -> stored.getValue() - bytesBefore.get(stored.getKey()) < size / 2));
    }

    @Test
    void anAddedFileAndAPythonBroadcastLeaveOnlySparksOwnCopies() throws Exception {
        int size = 7 << 20;
        Map<String, Long> storedBefore = setup.queryExecutors(PluginCases::getStoredBytes);
        Path file = SampleFiles.createFile("100% " + setup + ".bin", size);
        String name = file.getFileName().toString();

        context.addFile(file.toUri().toString());
        var python = context.broadcast(new PythonBroadcast(file.toString()));

        assertThat(python).isInstanceOf(PiececastBroadcast.class);
        assertThat(setup.collectAnswers(() -> SampleFiles.isIntact(Path.of(SparkFiles.get(name)), size)
                        && SampleFiles.isIntact(Path.of(python.value().path()), size)))
                .containsOnly(true);
        waitUntil(() -> BroadcastManager.getDefault().broadcasts().stream()
                .anyMatch(info -> info.createdAt().equals("Spark's file " + name) && info.finished() > 0));
        awaitPiecesDropped(storedBefore, size);
        python.unpersist(true);
        assertThat(setup.collectAnswers(
                        () -> SampleFiles.isIntact(Path.of(python.value().path()), size)))
                .containsOnly(true);
        python.destroy(true);
    }

    @Test
    void plainHandlesWorkInClosuresAndAsData() {
        Broadcast<String> plain = BroadcastManager.getDefault().broadcast("plain");
        assertThat(setup.collectAnswers(() -> plain.value())).containsOnly("plain");
        List<Broadcast<String>> shuffled =
                context.parallelize(List.of(plain), 1).repartition(2).collect();
        assertThat(shuffled).containsExactly(plain);
        var nested = context.broadcast(plain);
        assertThat(setup.collectAnswers(() -> nested.value().value())).containsOnly("plain");
    }

    @Test
    void handlesAndTablesCanBeNestedInALargeValue() {
        var inner = context.broadcast(SampleJob.createRandomBytes(1 << 20));
        var outer = context.broadcast(new ArrayList<>(
                List.of(inner, BroadcastTable.copyOf(Map.of(1L, "one")), SampleJob.createRandomBytes(1 << 19))));
        assertThat(outer).isInstanceOf(PiececastBroadcast.class);
        assertThat(setup.collectAnswers(() -> {
                    var bytes = (byte[]) ((PiececastBroadcast<?>) outer.value().get(0)).value();
                    return bytes.length + " " + outer.value().get(1);
                }))
                .containsOnly("1048576 {1=one}");
    }

    @Test
    void executorsFollowAFeedOfTables() {
        try (Feed<BroadcastTable<String, Long>> feed =
                BroadcastManager.getDefault().feed("limits")) {
            FeedReader<BroadcastTable<String, Long>> reader = feed.reader();
            for (long limit = 1; limit <= 2; limit++) {
                long version = feed.publish(BroadcastTable.copyOf(Map.of("limit", limit)));
                assertThat(context.parallelize(List.of(reader, reader), 2)
                                .map(each -> each.await(version).get("limit"))
                                .collect())
                        .containsExactly(limit, limit);
            }
        }
    }

    @Test
    void closingAClusterLeavesTheContextRunning() {
        try (Cluster cluster = SparkCluster.of(context)) {
            Broadcast<Integer> factor = cluster.broadcast(3);
            assertThat(cluster.parallelize(List.of(1, 2), 2)
                            .map(n -> n * factor.value())
                            .collect())
                    .containsExactly(3, 6);
        }
        assertThat(context.parallelize(List.of(1)).count()).isOne();
    }
}
