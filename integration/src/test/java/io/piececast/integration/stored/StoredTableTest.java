package io.piececast.integration.stored;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.table.BroadcastTable;
import io.piececast.table.TableChanges;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Tables that an earlier release serialized. */
class StoredTableTest {
    static Stream<Arguments> listTables() {
        return Stream.of(
                arguments("table-empty", Map.of()),
                arguments("table-longs", StoredSamples.LONGS),
                arguments("table-doubles", StoredSamples.DOUBLES),
                arguments("table-floats", StoredSamples.FLOATS),
                arguments("table-strings", StoredSamples.STRINGS),
                arguments("table-arrays", StoredSamples.ARRAYS),
                arguments("table-fixed-records", StoredSamples.FIXED_RECORDS),
                arguments("table-nested-records", StoredSamples.NESTED_RECORDS),
                arguments("table-enums", StoredSamples.ENUMS),
                arguments("table-booleans", StoredSamples.BOOLEANS),
                arguments("table-integers", StoredSamples.INTEGERS),
                arguments("table-uuids", StoredSamples.UUIDS),
                arguments("table-bytes", StoredSamples.BYTES),
                arguments("table-every-type", StoredSamples.EVERY_TYPE),
                arguments("table-codec", StoredSamples.DURATIONS),
                arguments("table-overlay", StoredSamples.FEED_CHANGED));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("listTables")
    void storedTableHasItsEntries(String name, Map<?, ?> expected) throws Exception {
        assertHasEntries(Fixtures.readObject(name), expected);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("listTables")
    void storedTableCanBeSerializedAgain(String name, Map<?, ?> expected) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(Fixtures.readObject(name));
        }

        assertHasEntries(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject(), expected);
    }

    /** Its boxed and nested components have no null flags. */
    @Test
    @SuppressWarnings("unchecked")
    void storedTableTakesAChangeWithNullComponents() throws Exception {
        StoredSamples.City nowhere = new StoredSamples.City(null, 0, null, null, null);
        Map<String, StoredSamples.City> expected = new HashMap<>(StoredSamples.NESTED_RECORDS);
        expected.put("XX", nowhere);
        try (BroadcastManager manager = BroadcastManager.open()) {
            Feed<BroadcastTable<String, StoredSamples.City>> feed = manager.feed("cities");
            feed.publish((BroadcastTable<String, StoredSamples.City>) Fixtures.readObject("table-nested-records"));

            long version = feed.publishChange(new TableChanges<String, StoredSamples.City>().put("XX", nowhere));

            assertHasEntries(manager.follow(feed.token()).await(version), expected);
        }
    }

    @Test
    void storedTableServesUnboxedLookups() throws Exception {
        BroadcastTable<?, ?> longs = (BroadcastTable<?, ?>) Fixtures.readObject("table-longs");
        BroadcastTable<?, ?> doubles = (BroadcastTable<?, ?>) Fixtures.readObject("table-doubles");

        assertThat(longs.getLong(42, 0)).isEqualTo(1L << 40);
        assertThat(longs.containsKey(43)).isFalse();
        assertThat(doubles.getDouble(-7, 0)).isEqualTo(2.5);
    }

    private static void assertHasEntries(Object value, Map<?, ?> expected) {
        BroadcastTable<?, ?> table = (BroadcastTable<?, ?>) value;
        assertThat(table.size()).isEqualTo(expected.size());
        expected.forEach((key, expectedValue) -> assertThat(new Object[] {table.get(key)})
                .usingRecursiveComparison()
                .withStrictTypeChecking()
                .withEqualsForType(Double::equals, Double.class)
                .isEqualTo(new Object[] {expectedValue}));
        assertThat(table.keySet().toArray())
                .containsExactlyInAnyOrder(expected.keySet().toArray());
    }
}
