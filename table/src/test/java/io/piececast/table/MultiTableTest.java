package io.piececast.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.piececast.spi.Revision;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Multi-tables against a HashMap of lists. */
class MultiTableTest {
    private final FormatFixture formats = new FormatFixture(true);

    @TempDir
    Path directory;

    static IntStream seeds() {
        return IntStream.range(0, 24);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void rowsKeepTheirOrderThroughEveryKindOfTransferAndChange(int seed) throws Exception {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        Function<Random, Object> rows = RandomSchemas.createGenerator(random, seed % 3, false);
        int keyCount = seed % 4 == 0 ? Integer.MAX_VALUE : 1 + random.nextInt(100);
        Map<Integer, List<Object>> model = new HashMap<>();
        MultiTableBuilder<Integer, Object> builder = new MultiTableBuilder<>(TypeResolver.ofKeys(int.class), null);
        for (int i = seed == 1 ? 0 : random.nextInt(400); i > 0; i--) {
            List<Object> row = List.of(rows.apply(random));
            int key = random.nextInt(keyCount);
            builder.putAll(key, row);
            model.computeIfAbsent(key, _ -> new ArrayList<>()).addAll(row);
        }
        BroadcastMultiTable<Integer, Object> table = builder.build();
        ByteArrayOutputStream serialized = new ByteArrayOutputStream();
        formats.writeObject(table, serialized);
        FormatFixture.TABLES.unpack(new ByteArrayInputStream(formats.write(table)), directory, formats);

        check(table, model);
        check(BroadcastMultiTable.copyOf(model), model);
        check(formats.readObject(new ByteArrayInputStream(serialized.toByteArray())), model);
        Revision revision = FormatFixture.TABLES.adopt(formats.open(directory, _ -> {}), formats);
        for (int version = 0; version < 4; version++) {
            MultiTableChanges<Integer, Object> changes = new MultiTableChanges<>();
            for (int i = 0; i < 5; i++) {
                int key = random.nextInt(keyCount);
                List<Object> replacement = Stream.generate(() -> rows.apply(random))
                        .limit(random.nextInt(3))
                        .toList();
                changes.replace(key, replacement);
                model.compute(key, (_, _) -> replacement.isEmpty() ? null : replacement);
            }
            Object change = version % 2 == 0
                    ? revision.encode(changes)
                    : revision.diff(BroadcastMultiTable.copyOf(model)).orElse(revision.encode(changes));
            revision = formats.patch(revision, change);
            check(revision.value(), model);
            revision = revision.compact(formats).orElse(revision);
            check(formats.send(revision.whole()), model);
        }
    }

    @Test
    void oneKeyMayHaveMostRows() {
        MultiTableBuilder<String, Integer> builder = BroadcastMultiTable.builder(String.class, int.class);
        IntStream.range(0, 60_000).forEach(i -> builder.put(i % 3 == 0 ? "key " + i : "frequent", i));
        BroadcastMultiTable<String, Integer> table = builder.build();

        assertThat(table.keyCount()).isEqualTo(20_001);
        assertThat(table.get("frequent")
                        .equals(IntStream.range(0, 60_000)
                                .filter(i -> i % 3 != 0)
                                .boxed()
                                .toList()))
                .isTrue();
        assertThat(table.getAll(List.of("key 3", "key 4"))).containsExactly(List.of(3), List.of());
    }

    @Test
    void codecsWorkInBuildersAndChanges() throws Exception {
        TableSamples.UriKeyCodec keys = new TableSamples.UriKeyCodec();
        TableSamples.DurationValueCodec rows = new TableSamples.DurationValueCodec();
        URI first = URI.create("urn:a");
        URI second = URI.create("urn:b");
        Revision revision = FormatFixture.TABLES.adopt(
                formats.send(BroadcastMultiTable.builder(keys, rows)
                        .put(first, Duration.ZERO)
                        .put(first, Duration.ofDays(1))
                        .build()),
                formats);
        Object change = revision.encode(new MultiTableChanges<>(keys, rows).replace(second, List.of(Duration.ZERO)));

        assertThat(((BroadcastMultiTable<?, ?>) formats.patch(revision, change).value()).asMap())
                .isEqualTo(Map.of(first, List.of(Duration.ZERO, Duration.ofDays(1)), second, List.of(Duration.ZERO)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> revision.encode(new TableChanges<>()))
                .withMessageContaining("MultiTableChanges");
    }

    @SuppressWarnings("unchecked")
    private static void check(Object value, Map<Integer, List<Object>> model) {
        BroadcastMultiTable<Integer, Object> table = (BroadcastMultiTable<Integer, Object>) value;
        assertThat(TableSamples.toComparable(table.asMap())).isEqualTo(TableSamples.toComparable(model));
        assertThat(table.get(-1)).isEmpty();
        TableCursor<Integer, Object> cursor = table.cursor();
        model.forEach((key, rows) -> {
            List<Object> visited = new ArrayList<>();
            for (boolean found = cursor.seek(key); found; found = cursor.next()) {
                visited.add(cursor.get());
            }
            assertThat(TableSamples.toComparable(visited)).isEqualTo(TableSamples.toComparable(rows));
        });
    }
}
