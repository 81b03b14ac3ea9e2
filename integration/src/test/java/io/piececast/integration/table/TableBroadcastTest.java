package io.piececast.integration.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.StoreFullException;
import io.piececast.table.BroadcastMultiTable;
import io.piececast.table.BroadcastTable;
import io.piececast.table.MultiTableChanges;
import io.piececast.table.TableBuilder;
import io.piececast.table.ValueCodec;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables through real managers and sockets. */
class TableBroadcastTest {
    record IsoDurationCodec() implements ValueCodec<Duration> {
        @Override
        public byte[] encode(Duration value) {
            return value.toString().getBytes(UTF_8);
        }

        @Override
        public Duration decode(byte[] bytes) {
            return Duration.parse(new String(bytes, UTF_8));
        }
    }

    record Shipment(String note, LocalDate date, List<BigDecimal> weights) {}

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReceiverReadsWhatWasSent(boolean plaintext) {
        Map<String, String> map = createStrings(120_000);
        try (BroadcastManager origin = openManager("origin", plaintext);
                BroadcastManager receiver = openManager("receiver", plaintext)) {
            BroadcastTable<String, String> table = BroadcastTable.copyOf(map);
            Broadcast<BroadcastTable<String, String>> handle = origin.broadcast(table);
            table.release();

            Map<String, String> copy =
                    receiver.<Map<String, String>>resolve(handle.token()).value();

            assertThat(copy.equals(map) && map.equals(copy)).isTrue();
            assertThat(handle.value().get("key 7")).isEqualTo("the value of 7");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTableOutlivesUnpersistButNotDestroy(boolean plaintext) {
        try (BroadcastManager origin = openManager("origin", plaintext);
                BroadcastManager receiver = openManager("receiver", plaintext)) {
            Duration day = Duration.ofDays(1);
            Broadcast<?> handle = origin.broadcast(BroadcastTable.copyOf(Map.of(1L, day), new IsoDurationCodec()));
            Broadcast<BroadcastTable<Long, Duration>> copy = receiver.resolve(handle.token());
            BroadcastTable<Long, Duration> unpersisted = copy.value();
            handle.unpersist(true);
            BroadcastTable<Long, Duration> destroyed = copy.value();
            assertThat(unpersisted.get(1L)).isEqualTo(day);

            handle.destroy(true);

            assertThatThrownBy(() -> {
                        // The destroy action runs on a library thread. The test's timeout bounds this wait.
                        while (day.equals(destroyed.get(1L))
                                && !Thread.currentThread().isInterrupted()) {
                            Thread.onSpinWait();
                        }
                    })
                    .hasMessageContaining("destroyed");
        }
    }

    /** The receiver's filter allows only the application's own classes. */
    @ParameterizedTest
    @ValueSource(strings = {"java", "fory", "fst"})
    void aMultiTableOfRecordsFollowsAFeedUnderEachSerializer(String serializer) {
        Shipment first = new Shipment(null, LocalDate.of(2026, 1, 2), List.of(new BigDecimal("1.50")));
        Shipment second = new Shipment("fragile", null, List.of());
        try (BroadcastManager origin = BroadcastManager.builder()
                        .set("piececast.serializer", serializer)
                        .open();
                BroadcastManager receiver = BroadcastManager.builder()
                        .set("piececast.serializer.allow", "io.piececast.integration.**")
                        .open()) {
            Feed<BroadcastMultiTable<Integer, Shipment>> feed = origin.feed("shipments");
            feed.publish(BroadcastMultiTable.copyOf(Map.of(1, List.of(first, second))));
            FeedReader<BroadcastMultiTable<Integer, Shipment>> reader = receiver.follow(feed.token());

            long version = feed.publishChange(new MultiTableChanges<Integer, Shipment>().replace(5, List.of(second)));

            assertThat(reader.await(version).asMap()).isEqualTo(Map.of(1, List.of(first, second), 5, List.of(second)));
        }
    }

    @Test
    void aTableCanBeNestedInAnotherValue() {
        try (BroadcastManager manager = openManager("origin", true)) {
            Map<String, String> map = createStrings(30_000);
            List<Map<String, String>> nested = List.of(BroadcastTable.copyOf(map));

            assertThat(manager.broadcast(nested).value().get(0).equals(map)).isTrue();
        }
    }

    @Test
    void noFileIsWrittenWhileAManagerForbidsPlaintext() throws IOException {
        Map<String, String> large = createStrings(50_000);
        TableBuilder<String, String> allowed =
                BroadcastTable.builder(String.class, String.class).directory(directory);
        TableBuilder<String, String> forbidden =
                BroadcastTable.builder(String.class, String.class).directory(directory);
        Files.delete(directory);

        assertThatThrownBy(() -> allowed.putAll(large)).isInstanceOf(StoreFullException.class);
        BroadcastManager manager = BroadcastManager.builder()
                .set("piececast.store.plaintext", "false")
                .open();
        try (manager) {
            assertThat(forbidden.putAll(large).build().equals(large)).isTrue();
        }
    }

    private static Map<String, String> createStrings(int entryCount) {
        Map<String, String> map = new HashMap<>();
        for (int i = 0; i < entryCount; i++) {
            map.put("key " + i, "the value of " + i);
        }
        return map;
    }

    private BroadcastManager openManager(String host, boolean plaintext) {
        return BroadcastManager.builder()
                .set("piececast.store.dir", directory.resolve(host).toString())
                .set("piececast.store.plaintext", String.valueOf(plaintext))
                .set("piececast.release.timeout", "30s")
                .open();
    }
}
