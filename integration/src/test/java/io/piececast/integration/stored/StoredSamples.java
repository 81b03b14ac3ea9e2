package io.piececast.integration.stored;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.BroadcastManager;
import io.piececast.FeedSetUp;
import io.piececast.table.ValueCodec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The content of the fixtures. They name the nested types, so those keep their names and components. */
final class StoredSamples {
    static final String FEED_NAME = "cities";
    static final String SET_UP_NAME = "size";
    /** A token fixes its port, which may be in use, so each port has fixtures. None is in an ephemeral range. */
    static final List<Integer> FEED_PORTS = List.of(11_813, 14_629, 17_443, 21_257, 26_071, 29_887);

    enum Tier {
        FREE,
        PAID
    }

    record Point(int x, double y, boolean known) {}

    record City(String name, long population, Point centre, Tier tier, UUID id) {}

    record Marker() {}

    /** Every type that a component could have, as a primitive and boxed. */
    @SuppressWarnings("ArrayRecordComponent") // Compared recursively.
    record EveryType(
            String text,
            long primitiveLong,
            Long boxedLong,
            int primitiveInt,
            Integer boxedInt,
            double primitiveDouble,
            Double boxedDouble,
            float primitiveFloat,
            Float boxedFloat,
            boolean primitiveBoolean,
            Boolean boxedBoolean,
            byte[] bytes,
            float[] floats,
            UUID id,
            Tier tier,
            Marker marker,
            Point point,
            City city) {}

    record DurationCodec() implements ValueCodec<Duration> {
        @Override
        public byte[] encode(Duration value) {
            return value.toString().getBytes(UTF_8);
        }

        @Override
        public Duration decode(byte[] bytes) {
            return Duration.parse(new String(bytes, UTF_8));
        }
    }

    record CountEntries() implements FeedSetUp<Map<String, Long>, Integer> {
        @Override
        public Integer apply(Map<String, Long> table) {
            return table.size();
        }
    }

    static final Map<Long, Long> LONGS = Map.of(0L, -1L, 42L, 1L << 40, Long.MIN_VALUE, Long.MAX_VALUE);
    static final Map<Integer, Double> DOUBLES = Map.of(-7, 2.5, Integer.MAX_VALUE, Double.NaN);
    static final Map<UUID, Float> FLOATS = Map.of(new UUID(1, -2), 0.25f, new UUID(-3, 4), Float.MIN_VALUE);
    /** Covers both sizes of the length prefix, and the UTF-16 encoding of an unpaired surrogate. */
    static final Map<String, String> STRINGS = Map.of(
            "", "empty key", "Tromsø", "", "k".repeat(253), "v".repeat(254), "\uD83C", "\uD83C\uDF0D and \uDF0D");

    static final Map<byte[], float[]> ARRAYS =
            Map.of(new byte[0], new float[] {1.5f, -2}, new byte[] {1, 2, 3, 4, 5, 6, 7, 8, -9}, new float[0]);
    static final Map<Long, Point> FIXED_RECORDS = Map.of(1L, new Point(1, -0.5, true), 2L, new Point(-2, 3, false));
    static final Map<String, City> NESTED_RECORDS =
            Map.of("NO", new City("Oslo", 717_710, new Point(59, 10.75, true), Tier.PAID, new UUID(5, 6)));
    static final Map<Integer, Tier> ENUMS = Map.of(1, Tier.FREE, 2, Tier.PAID);
    static final Map<String, Duration> DURATIONS = Map.of("day", Duration.ofDays(1), "zero", Duration.ZERO);

    static final Map<Long, Boolean> BOOLEANS = Map.of(0L, true, 1L, false);
    static final Map<String, Integer> INTEGERS = Map.of("min", Integer.MIN_VALUE, "one", 1);
    static final Map<Integer, UUID> UUIDS = Map.of(0, new UUID(-1, 1));
    static final Map<UUID, byte[]> BYTES = Map.of(new UUID(0, 0), new byte[300], new UUID(0, 1), new byte[] {-1});
    static final Map<Integer, EveryType> EVERY_TYPE = Map.of(
            7,
            new EveryType(
                    "t".repeat(300),
                    1,
                    -2L,
                    3,
                    -4,
                    0.5,
                    -1.5,
                    2.5f,
                    -3.5f,
                    true,
                    false,
                    new byte[] {1, -1},
                    new float[] {0.25f},
                    new UUID(8, 9),
                    Tier.FREE,
                    new Marker(),
                    new Point(1, 2, true),
                    new City("Bodø", 53_712, new Point(67, 14.4, false), Tier.PAID, new UUID(5, 6))));
    static final Map<String, Long> FEED_BASE = addPadding(Map.of("Oslo", 1L, "Atlantis", 3L));
    static final Map<String, Long> FEED_CHANGED = addPadding(Map.of("Oslo", 717_710L, "Bodø", 4L));

    private StoredSamples() {}

    /** Opens a manager whose feeds have durable tokens for {@code feedPort} on loopback. */
    static BroadcastManager openPublisher(int feedPort, Path storeDirectory) {
        return BroadcastManager.builder()
                .set("piececast.bind.host", "127.0.0.1")
                .set("piececast.feed.port", String.valueOf(feedPort))
                .set("piececast.feed.secret", "the secret of the test fixtures")
                .set("piececast.store.dir", storeDirectory.toString())
                .open();
    }

    /** Makes the base so large that a feed keeps three changes as an overlay, and does not compact them. */
    private static Map<String, Long> addPadding(Map<String, Long> entries) {
        Map<String, Long> padded = new HashMap<>(entries);
        for (long i = 0; i < 60; i++) {
            padded.put("city " + i, i);
        }
        return padded;
    }
}
