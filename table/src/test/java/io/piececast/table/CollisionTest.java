package io.piececast.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.Revision;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys that collide under Java's hash codes, under weak mixing, or under a table's own default hash. */
class CollisionTest {
    private static final int BITS = 15;

    private final FormatFixture formats = new FormatFixture(false);

    static Stream<IntFunction<Object>> families() {
        return Stream.of(
                i -> IntStream.range(0, BITS)
                        .mapToObj(bit -> (i >> bit & 1) == 0 ? "Aa" : "BB")
                        .collect(Collectors.joining()),
                i -> (long) i << 32 | i,
                i -> (long) i << 48,
                i -> i << 16,
                i -> new UUID(i, i),
                i -> ByteBuffer.allocate(200).putInt(100, i).array());
    }

    @ParameterizedTest
    @MethodSource("families")
    void structuredKeysNeedNoRandomSeed(IntFunction<Object> keys) {
        TableBuilder<Object, Integer> builder = new TableBuilder<>(
                TypeResolver.fromInstance(EntryPart.KEY, keys.apply(0)), TypeResolver.ofValues(int.class));
        IntStream.range(0, 1 << BITS).forEach(i -> builder.put(keys.apply(i), i));
        BroadcastTable<Object, Integer> table = builder.build();

        assertThat(getSeed(table)).isEqualTo(KeyHash.DEFAULT_SEED);
        assertThat(IntStream.range(0, 1 << BITS).allMatch(i -> table.get(keys.apply(i)) == i))
                .isTrue();
    }

    /** Few keys fill one bucket, and many overflow one partition too. */
    @ParameterizedTest
    @ValueSource(ints = {200, 8_000, 30_000})
    void keysChosenToCollideGetARandomSeed(int count) throws Exception {
        Map<Long, Long> map = createCollidingMap(0, count);
        BroadcastTable<Long, Long> table = BroadcastTable.copyOf(map);
        BroadcastTable<Long, Long> received = formats.send(table);

        assertThat(getSeed(table)).isNotIn(KeyHash.DEFAULT_SEED, getSeed(BroadcastTable.copyOf(map)));
        assertThat(map.equals(received)).isTrue();
        assertThat(map.keySet().stream().allMatch(key -> received.getLong(key, -1) == map.get(key)))
                .isTrue();
    }

    @Test
    void baseAndOverlayMayHaveDifferentSeeds() throws Exception {
        Map<Long, Long> ordinary = new HashMap<>(Map.of(1L, 2L, 3L, 4L));
        Map<Long, Long> colliding = createCollidingMap(1, 300);
        Map<Long, Long> both = new HashMap<>(ordinary);
        both.putAll(colliding);

        for (List<Map<Long, Long>> layers : List.of(List.of(ordinary, colliding), List.of(colliding, ordinary))) {
            Revision base = formats.adopt(BroadcastTable.copyOf(layers.get(0)));
            BroadcastTable<?, ?> table =
                    (BroadcastTable<?, ?>) formats.patch(base, new TableChanges<>().putAll(layers.get(1)))
                            .value();

            assertThat(both.equals(table) && table.equals(both)).isTrue();
        }
    }

    /** The default hashes of its keys are consecutive numbers. */
    private static Map<Long, Long> createCollidingMap(long firstHash, int count) {
        Map<Long, Long> map = new HashMap<>();
        for (long hash = firstHash; hash < firstHash + count; hash++) {
            long key = undoShift(hash, 31) * invert(0x94d049bb133111ebL);
            key = undoShift(undoShift(key, 27) * invert(0xbf58476d1ce4e5b9L), 30);
            assertThat(KeyHash.mix(key)).isEqualTo(hash);
            map.put(key, hash);
        }
        return map;
    }

    private static long undoShift(long word, int distance) {
        return word ^ (word >>> distance) ^ (word >>> (2 * distance));
    }

    /** Newton's method doubles the number of correct bits in each step. */
    private static long invert(long odd) {
        long inverse = odd;
        for (int step = 0; step < 5; step++) {
            inverse *= 2 - odd * inverse;
        }
        return inverse;
    }

    private static long getSeed(BroadcastTable<?, ?> table) {
        return table.layers().base().hash.seed;
    }
}
