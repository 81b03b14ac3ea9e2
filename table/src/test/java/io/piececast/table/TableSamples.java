package io.piececast.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Array;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded keys and values of every type. */
final class TableSamples {
    enum ServiceTier {
        FREE,
        PAID {}
    }

    record PointRow(int x, double y, boolean known) {}

    record CityRow(String name, long population, PointRow centre, ServiceTier tier, UUID id) {}

    @SuppressWarnings("ArrayRecordComponent") // A table compares it by content.
    record Embedding(byte[] label, float[] vector) {}

    record Nothing() {}

    static final class DurationValueCodec implements ValueCodec<Duration> {
        private static final long serialVersionUID = 1;

        @Override
        public byte[] encode(Duration value) {
            return value.toString().getBytes(UTF_8);
        }

        @Override
        public Duration decode(byte[] bytes) {
            return Duration.parse(new String(bytes, UTF_8));
        }
    }

    record UriKeyCodec() implements KeyCodec<URI> {
        @Override
        public byte[] encode(URI key) {
            return key.toString().getBytes(UTF_8);
        }

        @Override
        public URI decode(byte[] bytes) {
            return URI.create(new String(bytes, UTF_8));
        }
    }

    static final List<Function<Random, Object>> KEYS = List.of(
            TableSamples::text,
            random -> random.nextBoolean() ? random.nextLong() : random.nextInt(600) - 300L,
            random -> random.nextBoolean() ? random.nextInt() : random.nextInt(600) - 300,
            random -> new UUID(random.nextInt(30), random.nextInt(30)),
            TableSamples::bytes);

    static final List<Function<Random, Object>> VALUES = Stream.concat(
                    KEYS.stream(),
                    Stream.<Function<Random, Object>>of(
                            random -> random.nextInt(9) == 0 ? Double.NaN : random.nextGaussian(),
                            Random::nextFloat,
                            Random::nextBoolean,
                            TableSamples::floats,
                            TableSamples::tier,
                            TableSamples::point,
                            random -> new CityRow(
                                    text(random), random.nextLong(), point(random), tier(random), new UUID(1, 2)),
                            random -> new Embedding(bytes(random), floats(random)),
                            random -> new Nothing()))
            .toList();

    private TableSamples() {}

    /** Returns an equivalent that a HashMap compares by content. */
    static Object toComparable(Object value) {
        return switch (value) {
            case null -> null;
            case Embedding embedding -> List.of(toComparable(embedding.label()), toComparable(embedding.vector()));
            case RandomSchemas.Pair<?, ?> pair ->
                new RandomSchemas.Pair<>(toComparable(pair.first()), toComparable(pair.second()));
            case List<?> list -> list.stream().map(TableSamples::toComparable).toList();
            case Set<?> set -> set.stream().map(TableSamples::toComparable).collect(Collectors.toSet());
            case Map<?, ?> map -> toComparableMap(map);
            case byte[] bytes -> ByteBuffer.wrap(bytes);
            case Object array
            when array.getClass().isArray() ->
                Map.entry(
                        array.getClass(),
                        IntStream.range(0, Array.getLength(array))
                                .mapToObj(index -> toComparable(Array.get(array, index)))
                                .toList());
            default -> value;
        };
    }

    static Map<Object, Object> toComparableMap(Map<?, ?> map) {
        Map<Object, Object> comparable = new HashMap<>();
        map.forEach((key, value) -> comparable.put(toComparable(key), toComparable(value)));
        assertThat(comparable.size()).as("distinct keys").isEqualTo(map.size());
        return comparable;
    }

    static Map<String, String> strings(int count) {
        Map<String, String> map = new HashMap<>();
        for (int i = 0; i < count; i++) {
            map.put("key " + i, "the value of " + i);
        }
        return map;
    }

    /** Has unpaired surrogates, and the question marks that UTF-8 would make of them. */
    static String text(Random random) {
        String alphabet = random.nextBoolean() ? "ab?" : "a?\0éÿ€\uD83C\uDF0D";
        return random.ints(length(random), 0, alphabet.length())
                .mapToObj(offset -> String.valueOf(alphabet.charAt(offset)))
                .collect(Collectors.joining());
    }

    private static byte[] bytes(Random random) {
        byte[] bytes = new byte[length(random)];
        random.nextBytes(bytes);
        return bytes;
    }

    private static float[] floats(Random random) {
        float[] floats = new float[length(random)];
        for (int i = 0; i < floats.length; i++) {
            floats[i] = random.nextFloat();
        }
        return floats;
    }

    private static PointRow point(Random random) {
        return new PointRow(random.nextInt(), random.nextDouble(), random.nextBoolean());
    }

    private static ServiceTier tier(Random random) {
        return random.nextBoolean() ? ServiceTier.FREE : ServiceTier.PAID;
    }

    /** One length in ten is near 254, where the prefix grows. */
    private static int length(Random random) {
        return random.nextInt(10) == 0 ? 250 + random.nextInt(10) : random.nextInt(20);
    }
}
