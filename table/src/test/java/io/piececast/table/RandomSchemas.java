package io.piececast.table;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** Seeded generators of random nested types. Generic records let a seed choose their components' types. */
final class RandomSchemas {
    record Pair<A, B>(A first, B second) {}

    /** Has a fixed width, although it may hold nulls. */
    record Stamp(Integer count, LocalDate date, short code, Character grade, Instant time) {}

    record Order(
            String note,
            BigDecimal price,
            Stamp stamp,
            List<Pair<String, Long>> lines,
            Map<DayOfWeek, Set<LocalTime>> hours) {}

    private static final List<ZoneId> ZONES =
            List.of(ZoneId.of("Europe/Oslo"), ZoneId.of("UTC"), ZoneOffset.UTC, ZoneId.of("GMT+05:45"));

    /** Small ranges make equal keys likely. */
    static final List<Function<Random, Object>> LEAVES = List.of(
            TableSamples::text,
            Random::nextBoolean,
            random -> (byte) random.nextInt(),
            random -> (short) random.nextInt(),
            random -> (char) random.nextInt(),
            random -> random.nextInt(-9, 9) << random.nextInt(32),
            random -> random.nextLong(-9, 9) << random.nextInt(64),
            random -> pick(random, List.of(0f, -0f, Float.NaN, Float.intBitsToFloat(0x7fc00001), random.nextFloat())),
            random -> pick(random, List.of(0d, -0d, Double.NaN, Double.longBitsToDouble(-1), random.nextDouble())),
            random -> new UUID(random.nextLong(), random.nextInt(3)),
            random -> new BigInteger(random.nextInt(200), random).subtract(BigInteger.TEN),
            RandomSchemas::createDecimal,
            RandomSchemas::createInstant,
            random -> Duration.ofSeconds(random.nextLong(), random.nextInt(1_000_000_000)),
            random -> Period.of(random.nextInt(), random.nextInt(-20, 20), random.nextInt(-40, 40)),
            random -> Year.of(random.nextInt(Year.MIN_VALUE, Year.MAX_VALUE)),
            random -> YearMonth.from(createDate(random)),
            random -> MonthDay.from(createDate(random)),
            RandomSchemas::createDate,
            RandomSchemas::createTime,
            random -> createDate(random).atTime(createTime(random)),
            random -> createTime(random).atOffset(createOffset(random)),
            random -> createInstant(random).atOffset(createOffset(random)),
            // The clocks of Oslo went back within these hours.
            random -> Instant.parse("2024-10-27T00:30:00.000000001Z")
                    .plusSeconds(3600L * random.nextInt(3))
                    .atZone(pick(random, ZONES)),
            random -> pick(random, ZONES),
            random -> DayOfWeek.of(random.nextInt(1, 8)),
            RandomSchemas::createStamp,
            random -> createArray(random, boolean.class, Random::nextBoolean),
            random -> createArray(random, byte.class, each -> (byte) each.nextInt()),
            random -> createArray(random, short.class, each -> (short) each.nextInt()),
            random -> createArray(random, char.class, each -> (char) each.nextInt()),
            random -> createArray(random, int.class, Random::nextInt),
            random -> createArray(random, long.class, Random::nextLong),
            random -> createArray(random, float.class, Random::nextFloat),
            random -> createArray(random, double.class, Random::nextDouble),
            random -> createArray(random, String.class, each -> orNull(each, TableSamples::text)),
            random -> createArray(random, ZoneOffset.class, RandomSchemas::createOffset),
            random -> createArray(random, Stamp.class, each -> orNull(each, RandomSchemas::createStamp)),
            random -> createArray(random, int[].class, each -> createArray(each, int.class, Random::nextInt)));

    private RandomSchemas() {}

    /** Returns a generator whose values all have one random type. */
    static Function<Random, Object> createGenerator(Random schema, int depth, boolean isKey) {
        if (depth == 0) {
            return pick(schema, LEAVES);
        }
        Function<Random, Object> first = createGenerator(schema, schema.nextInt(depth), isKey);
        Function<Random, Object> second = createGenerator(schema, schema.nextInt(depth), isKey);
        return switch (schema.nextInt(isKey ? 3 : 6)) {
            case 0 -> random -> new Pair<>(orNull(random, first), orNull(random, second));
            case 1 -> random -> createList(random, first);
            case 2 -> random -> createList(random, first).toArray();
            case 3 -> random -> new HashSet<>(createList(random, first));
            case 4 -> random -> createMap(random, first, second);
            default -> RandomSchemas::createOrder;
        };
    }

    @SuppressWarnings("unchecked") // Each generator has its component's type.
    private static Order createOrder(Random random) {
        Function<Random, Object> line = each -> new Pair<>(TableSamples.text(each), orNull(each, Random::nextLong));
        Function<Random, Object> times = each -> new HashSet<>(createList(each, RandomSchemas::createTime));
        return new Order(
                orNull(random, TableSamples::text),
                orNull(random, RandomSchemas::createDecimal),
                orNull(random, RandomSchemas::createStamp),
                (List<Pair<String, Long>>) (List<?>) orNull(random, each -> createList(each, line)),
                (Map<DayOfWeek, Set<LocalTime>>) createMap(random, each -> DayOfWeek.of(each.nextInt(1, 8)), times));
    }

    private static Stamp createStamp(Random random) {
        return new Stamp(
                orNull(random, each -> each.nextInt(3)),
                orNull(random, RandomSchemas::createDate),
                (short) random.nextInt(-2, 2),
                orNull(random, each -> (char) each.nextInt()),
                orNull(random, RandomSchemas::createInstant));
    }

    private static List<Object> createList(Random random, Function<Random, Object> elements) {
        List<Object> list = new ArrayList<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            list.add(orNull(random, elements));
        }
        return list;
    }

    private static Map<?, ?> createMap(Random random, Function<Random, Object> keys, Function<Random, Object> values) {
        // Two arrays with equal content would be two keys, which the model cannot compare.
        Map<Object, Object> map = new HashMap<>();
        for (Object key : createList(random, keys)) {
            if (map.keySet().stream()
                    .noneMatch(other ->
                            Objects.equals(TableSamples.toComparable(other), TableSamples.toComparable(key)))) {
                map.put(key, orNull(random, values));
            }
        }
        return map;
    }

    private static Object createArray(Random random, Class<?> componentType, Function<Random, Object> elements) {
        Object array = Array.newInstance(componentType, random.nextInt(20) == 0 ? 70 : random.nextInt(4));
        for (int i = 0; i < Array.getLength(array); i++) {
            Array.set(array, i, elements.apply(random));
        }
        return array;
    }

    /** Includes equal numbers of different scales. */
    private static BigDecimal createDecimal(Random random) {
        return BigDecimal.valueOf(random.nextInt(-3, 3), random.nextInt(-2, 2)).setScale(random.nextInt(2, 40));
    }

    private static Instant createInstant(Random random) {
        return Instant.ofEpochSecond(random.nextLong(-1L << 50, 1L << 50), random.nextInt(1_000_000_000));
    }

    private static LocalDate createDate(Random random) {
        return pick(random, List.of(LocalDate.MIN, LocalDate.MAX, LocalDate.ofEpochDay(random.nextInt())));
    }

    private static LocalTime createTime(Random random) {
        return LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000_000L));
    }

    private static ZoneOffset createOffset(Random random) {
        return ZoneOffset.ofTotalSeconds(random.nextInt(-64_800, 64_801));
    }

    private static <T> T orNull(Random random, Function<Random, T> generator) {
        return random.nextInt(4) == 0 ? null : generator.apply(random);
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
