package io.piececast.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.Revision;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tables of every type against HashMap, as they are built, sent and changed. */
class PropertyTest {
    private static final int SAMPLE_SEED_COUNT = TableSamples.KEYS.size() * TableSamples.VALUES.size();
    private static final int RANDOM_SCHEMA_COUNT = 40;

    private final FormatFixture formats = new FormatFixture(true);

    @TempDir
    Path directory;

    /** The first seeds pair the samples, the next ones use each leaf type as key and value, and the rest nest types. */
    static IntStream seeds() {
        return IntStream.range(0, SAMPLE_SEED_COUNT + RandomSchemas.LEAVES.size() + RANDOM_SCHEMA_COUNT);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void tableEqualsItsMapAfterEveryKindOfTransfer(int seed) throws Exception {
        Model model = new Model(seed);
        model.change(model.random.nextInt(seed % 7 == 0 ? 4_000 : 200));
        BroadcastTable<Object, Object> table = model.table();

        ByteArrayOutputStream serialized = new ByteArrayOutputStream();
        formats.writeObject(List.of(table), serialized);
        Object nested = ((List<?>) formats.readObject(new ByteArrayInputStream(serialized.toByteArray()))).get(0);

        for (Object copy :
                List.of(table, formats.send(table), formats.sendToFiles(table, directory, end -> {}), nested)) {
            model.check(copy);
            assertThat(copy.equals(table) && table.equals(copy)).isTrue();
            assertThat(copy.hashCode()).isEqualTo(table.hashCode());
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyVersionEqualsAFullFetch(int seed) throws Exception {
        Model model = new Model(seed);
        model.change(seed % 5 == 0 ? 0 : seed % 11 == 0 ? 2 : seed < SAMPLE_SEED_COUNT ? 150 : 40);
        Revision revision = formats.adopt(model.table());
        for (int version = 0; version < 12; version++) {
            Map<Object, Object> before = TableSamples.toComparableMap((Map<?, ?>) revision.value());
            TableChanges<Object, Object> changes =
                    model.change(model.random.nextInt(version % 4 == 3 && seed < SAMPLE_SEED_COUNT ? 100 : 8));
            Optional<Object> change = model.random.nextBoolean()
                    ? Optional.of(version % 2 == 0 ? changes : revision.encode(changes))
                    : revision.diff(model.table());
            Revision next = change.isPresent() ? formats.patch(revision, change.get()) : formats.adopt(model.table());
            assertThat(TableSamples.toComparableMap((Map<?, ?>) revision.value()))
                    .isEqualTo(before);

            Optional<Object> reverseDelta = next.diff(revision.whole());
            if (reverseDelta.isPresent()) {
                assertThat(TableSamples.toComparableMap((Map<?, ?>)
                                formats.patch(next, reverseDelta.get()).value()))
                        .isEqualTo(before);
            }
            revision.release(false);
            revision = next;
            model.check(revision.value());
            model.check(formats.send(revision.whole()));
            if (model.random.nextInt(3) == 0) {
                revision = revision.compact(formats).orElse(revision);
                model.check(revision.value());
            }
        }
    }

    private static final class Model {
        final Random random;
        private final Function<Random, Object> keys;
        private final Function<Random, Object> values;
        private final Map<Object, Map.Entry<Object, Object>> entries = new HashMap<>();
        private final List<Object> usedKeys = new ArrayList<>();

        Model(int seed) {
            random = new Random(seed * 0x9E3779B97F4A7C15L);
            int leafIndex = seed - SAMPLE_SEED_COUNT;
            if (leafIndex < 0) {
                keys = TableSamples.KEYS.get(seed % TableSamples.KEYS.size());
                values = TableSamples.VALUES.get(seed / TableSamples.KEYS.size());
            } else if (leafIndex < RandomSchemas.LEAVES.size()) {
                keys = RandomSchemas.LEAVES.get(leafIndex);
                values = keys;
            } else {
                keys = RandomSchemas.createGenerator(random, random.nextInt(3), true);
                values = RandomSchemas.createGenerator(random, 1 + random.nextInt(3), false);
            }
        }

        TableChanges<Object, Object> change(int count) {
            TableChanges<Object, Object> changes = new TableChanges<>();
            for (int i = 0; i < count; i++) {
                boolean known = !usedKeys.isEmpty() && random.nextBoolean();
                Object key = known ? usedKeys.get(random.nextInt(usedKeys.size())) : keys.apply(random);
                usedKeys.add(key);
                if (random.nextInt(3) == 0) {
                    changes.remove(key);
                    entries.remove(TableSamples.toComparable(key));
                } else {
                    Object value = values.apply(random);
                    changes.put(key, value);
                    entries.put(TableSamples.toComparable(key), Map.entry(key, value));
                }
            }
            return changes;
        }

        BroadcastTable<Object, Object> table() {
            List<Map.Entry<Object, Object>> order = new ArrayList<>(entries.values());
            if (random.nextInt(3) == 0) {
                Collections.shuffle(order, random);
            }
            Map<Object, Object> map = new LinkedHashMap<>();
            order.forEach(entry -> map.put(entry.getKey(), entry.getValue()));
            return BroadcastTable.copyOf(map);
        }

        void check(Object value) {
            @SuppressWarnings("unchecked")
            BroadcastTable<Object, Object> table = (BroadcastTable<Object, Object>) value;
            Map<Object, Object> expected = new HashMap<>();
            entries.forEach((key, entry) -> expected.put(key, TableSamples.toComparable(entry.getValue())));
            assertThat(TableSamples.toComparableMap(table).equals(expected))
                    .as("the entries")
                    .isTrue();
            assertThat(table.size()).isEqualTo(expected.size());
            assertThat(table.byteSize()).isEqualTo(table().byteSize());
            Iterator<Object> batchValues = table.getAll(usedKeys).iterator();
            TableCursor<Object, Object> cursor = table.cursor();
            for (Object key : usedKeys) {
                Map.Entry<Object, Object> entry = entries.get(TableSamples.toComparable(key));
                Object expectedValue = expected.get(TableSamples.toComparable(key));
                boolean correct = Objects.equals(TableSamples.toComparable(table.get(key)), expectedValue)
                        && table.containsKey(key) == (expectedValue != null)
                        && Objects.equals(TableSamples.toComparable(batchValues.next()), expectedValue)
                        && cursor.seek(key) == (entry != null)
                        && (entry == null || cursor.valueEquals(entry.getValue()))
                        && (!isIntegral(key) || isUnboxedLookupCorrect(table, toLong(key), expectedValue));
                if (!correct) {
                    throw new AssertionError("A lookup of " + key + " does not give " + expectedValue);
                }
            }
        }

        private static boolean isIntegral(Object value) {
            return value instanceof Long
                    || value instanceof Integer
                    || value instanceof Short
                    || value instanceof Byte
                    || value instanceof Character;
        }

        private static long toLong(Object integral) {
            return integral instanceof Character character ? character : ((Number) integral).longValue();
        }

        private static boolean isUnboxedLookupCorrect(BroadcastTable<?, ?> table, long key, Object expected) {
            long[] batch = {key};
            if (isIntegral(expected)) {
                table.getAll(batch, batch, 17);
                return table.getLong(key, 17) == toLong(expected) && batch[0] == toLong(expected);
            }
            if (expected instanceof Double || expected instanceof Float) {
                double[] results = new double[1];
                table.getAll(batch, results, 17);
                double number = ((Number) expected).doubleValue();
                return Double.compare(table.getDouble(key, 17), number) == 0 && Double.compare(results[0], number) == 0;
            }
            if (!Objects.equals(TableSamples.toComparable(table.getAll(batch).getFirst()), expected)) {
                return false;
            }
            return expected == null
                    ? table.getLong(key, 17) == 17 && !table.containsKey(key)
                    : expected.equals(TableSamples.toComparable(table.get(key)));
        }
    }
}
