package io.piececast.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Range;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.URI;
import java.text.DecimalFormat;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.chrono.JapaneseDate;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.Stack;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.Vector;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of the corpus that is made of the JDK's and Guava's classes. */
@SuppressWarnings({"JdkObsolete", "JavaUtilDate", "UnnecessaryStringBuilder"}) // Users broadcast these too.
final class JdkSamples extends SampleCorpus {
    JdkSamples() {
        addScalarSamples();
        addArraySamples();
        addNumberSamples();
        addTimeSamples();
        addCollectionSamples();
        addMapSamples();
        addOtherSamples();
    }

    private void addScalarSamples() {
        require("null", () -> null);
        require("a lone Integer", () -> 7);
        require(
                "boxes at their limits",
                () -> list(
                        true,
                        false,
                        Byte.MIN_VALUE,
                        Short.MIN_VALUE,
                        Character.MAX_VALUE,
                        Integer.MIN_VALUE,
                        Integer.MAX_VALUE,
                        Long.MIN_VALUE,
                        Long.MAX_VALUE,
                        1L << 30,
                        -1L << 31,
                        -0f,
                        Float.NaN,
                        -0d,
                        Double.NaN,
                        Double.MIN_VALUE,
                        Double.NEGATIVE_INFINITY));
        require(
                "strings",
                () -> list(
                        "",
                        "a\0b",
                        "\u00ff\u00e9",
                        "\u4e2d\u6587",
                        "\ud83d\ude00",
                        "\ud800 alone",
                        "\udfff",
                        "\uffff"));
        require("long strings", () -> list("x".repeat(70_000), "\u20ac".repeat(1 << 20), "y".repeat((1 << 20) + 1)));
        require("equal strings that are not the same", () -> list("ab".repeat(2), "ab".repeat(2)));
        require("a shared string", () -> twice("ab".repeat(2)));
        require(
                "enums",
                () -> list(TimeUnit.DAYS, DayOfWeek.MONDAY, TimeUnit.DAYS),
                list -> list.get(0) == TimeUnit.DAYS);
        require(
                "a map of many strings",
                () -> IntStream.range(0, 20_000).boxed().collect(Collectors.toMap(i -> "key" + i, i -> "value" + i)),
                map -> map.get("key19999"));
    }

    private void addArraySamples() {
        require(
                "primitive arrays",
                () -> list(
                        new boolean[] {true, false},
                        new byte[] {-1},
                        new char[] {'\uffff', 0},
                        new short[] {-1},
                        new int[] {Integer.MIN_VALUE},
                        new long[] {Long.MIN_VALUE},
                        new float[] {Float.NaN, -0f},
                        new double[] {-0d},
                        new int[0]));
        require(
                "large arrays",
                () -> list(
                        new Random(1).longs(100_001).toArray(),
                        new Random(2).doubles(8192).toArray(),
                        new Random(3).ints(8193).toArray(),
                        "z".repeat(99_999).getBytes(UTF_8),
                        "z".repeat(99_999).toCharArray()));
        add(
                "typed arrays",
                () -> list(new String[] {"a", null}, new Number[] {1, 2d}, new Comparable<?>[0], new TimeUnit[] {
                    TimeUnit.DAYS, null
                }));
        add("ragged arrays", () -> new Object[][] {null, {}, new String[] {"a"}, {new int[][] {{1}, null}}});
        add(
                "a row that occurs twice",
                () -> Collections.nCopies(2, new int[] {1}).toArray(new int[0][]));
        require("a shared array", () -> twice(new byte[3]));
        add("a string twice in an array", () -> twice("ab".repeat(2)).toArray(new String[0]));
        require("an array that holds itself", () -> with(new Object[1], array -> array[0] = array));
    }

    private void addNumberSamples() {
        add(
                "big integers",
                () -> list(
                        new BigInteger("0"),
                        new BigInteger("-128"),
                        BigInteger.ONE.shiftLeft(4095).negate(),
                        BigInteger.ONE.shiftLeft(200_000)));
        add(
                "big decimals",
                () -> list(
                        new BigDecimal("1.10"),
                        new BigDecimal("0.000"),
                        new BigDecimal("-1E+1000"),
                        new BigDecimal("1E-2000000000"),
                        new BigDecimal("9".repeat(1200) + ".5"),
                        MathContext.DECIMAL32));
        add("a shared decimal", () -> twice(new BigDecimal("2.50")));
        add(
                "atomics",
                () -> list(
                        new AtomicInteger(1),
                        new AtomicLong(2),
                        new AtomicBoolean(true),
                        new AtomicReference<>("a"),
                        new AtomicIntegerArray(new int[] {1}),
                        with(new LongAdder(), LongAdder::increment)));
        add("a shared atomic", () -> twice(new AtomicInteger(1)));
        add("a bit set", () -> BitSet.valueOf(new long[] {5, 0, 1L << 63}));
        add("a random generator midway", () -> with(new Random(1), Random::nextGaussian), Random::nextGaussian);
    }

    private void addTimeSamples() {
        ZoneId oslo = ZoneId.of("Europe/Oslo");
        add(
                "the later time in a daylight saving overlap",
                () -> ZonedDateTime.of(2024, 10, 27, 2, 30, 0, 0, oslo).withLaterOffsetAtOverlap());
        add(
                "times at their limits",
                () -> list(
                        Instant.MIN,
                        Instant.MAX,
                        Instant.ofEpochSecond(-1, 1),
                        LocalDate.MIN,
                        LocalDate.MAX,
                        LocalTime.MAX,
                        LocalTime.NOON,
                        LocalTime.of(0, 1),
                        LocalTime.of(0, 0, 1),
                        LocalDateTime.MIN,
                        LocalDateTime.MAX,
                        Duration.ofSeconds(Long.MIN_VALUE),
                        Duration.ofSeconds(Long.MAX_VALUE, 999_999_999),
                        Duration.ofNanos(-1)));
        add(
                "other times",
                () -> list(
                        OffsetDateTime.MAX,
                        OffsetTime.MIN,
                        Period.of(1, -14, 40),
                        Year.of(-5),
                        YearMonth.of(1, 2),
                        MonthDay.of(2, 29),
                        ZoneOffset.ofHoursMinutesSeconds(1, 2, 3),
                        oslo,
                        JapaneseDate.of(2020, 1, 1)));
        add("a shared Date", () -> list(twice(new Date(-5)), new Date(Long.MAX_VALUE)));
        add(
                "a strict calendar",
                () -> with(new GregorianCalendar(TimeZone.getTimeZone(oslo), Locale.FRANCE), calendar -> {
                    calendar.setTimeInMillis(5);
                    calendar.setLenient(false);
                }));
        add("a time zone with its own rules", () -> new SimpleTimeZone(1234, "UTC"));
    }

    private void addCollectionSamples() {
        require(
                "lists and queues",
                () -> list(
                        list(), list(1, null, "a"), new LinkedList<>(list(1, null)), new HashSet<>(list(null, "a"))));
        require("a list that holds itself", () -> with(list(), list -> list.add(list)));
        add("ordered collections", () -> list(new ArrayDeque<>(List.of(3, 1)), new LinkedHashSet<>(List.of(9, 1, 5))));
        add(
                "a Vector and a Stack",
                () -> list(
                        with(new Vector<>(5, 7), vector -> vector.add(1)),
                        with(new Stack<>(), stack -> stack.push(1))));
        add(
                "a reversed TreeSet",
                () -> with(new TreeSet<String>(Comparator.reverseOrder()), set -> set.addAll(List.of("a", "b"))));
        add(
                "a reversed PriorityQueue",
                () -> with(
                        new PriorityQueue<Integer>(Comparator.reverseOrder()),
                        queue -> queue.addAll(List.of(1, 3, 2))));
        add(
                "bounded queues",
                () -> list(
                        new ArrayBlockingQueue<>(3, false, List.of(1)),
                        new LinkedBlockingQueue<>(2),
                        new LinkedBlockingDeque<>(4)));
        add(
                "concurrent collections",
                () -> list(
                        new CopyOnWriteArrayList<>(List.of(1)),
                        new ConcurrentLinkedQueue<>(List.of(2)),
                        new ConcurrentSkipListSet<>(List.of(3)),
                        with(ConcurrentHashMap.newKeySet(), set -> set.add(4))));
        add(
                "immutable collections",
                () -> list(List.of(), List.of(1), List.of(1, 2, 3), Set.of(1), Map.of(), Map.of("a", 1)));
        add("Stream.toList holding null", () -> Stream.of(1, null, 2).toList());
        add("Stream.toList without null", () -> Stream.of(1, 2, 3).toList(), list -> list.contains(null));
        add(
                "empty and single collections",
                () -> list(
                        Collections.emptyList(),
                        Collections.emptyMap(),
                        Collections.emptyNavigableSet(),
                        Collections.singleton(1),
                        Collections.singletonMap(1, 2),
                        Collections.nCopies(3, "a")),
                list -> list.get(0) == Collections.emptyList());
        add("views beside what they wrap", () -> {
            List<Object> list = list(1);
            Map<Object, Object> map = new HashMap<>(Map.of(1, 2));
            Set<Object> set = new HashSet<>(list);
            return list(
                    Collections.unmodifiableList(list),
                    list,
                    map,
                    Collections.synchronizedMap(map),
                    Collections.unmodifiableMap(map),
                    Collections.unmodifiableSet(set),
                    set,
                    Collections.checkedList(list, Object.class));
        });
        add("Arrays.asList beside its array", () -> {
            String[] array = {"a"};
            return list(array, Arrays.asList(array));
        });
        add(
                "enum sets",
                () -> list(
                        EnumSet.noneOf(DayOfWeek.class),
                        EnumSet.of(Month.MAY),
                        EnumSet.allOf(Character.UnicodeScript.class)));
        add(
                "Guava's collections",
                () -> list(
                        ImmutableList.of(1, 2),
                        ImmutableMap.of("b", 1, "a", 2),
                        ImmutableSortedSet.of(2, 1).descendingSet(),
                        ImmutableTable.of(1, 2, 3),
                        HashBiMap.create(Map.of(1, 2)).inverse(),
                        Range.atLeast(1),
                        with(ArrayListMultimap.create(), map -> map.put(1, 2))));
    }

    private void addMapSamples() {
        require(
                "a map with nulls and itself",
                () -> with(new HashMap<>(), map -> {
                    map.put(null, map);
                    map.put("a", null);
                }));
        add("an insertion-ordered map", () -> fillMap(new LinkedHashMap<>()), JdkSamples::getOrderAfterAccess);
        add(
                "an access-ordered map",
                () -> fillMap(new LinkedHashMap<>(16, 0.75f, true)),
                JdkSamples::getOrderAfterAccess);
        add(
                "sorted maps",
                () -> list(
                        fillMap(new TreeMap<>()),
                        new TreeMap<>(),
                        fillMap(new ConcurrentSkipListMap<>()),
                        fillMap(new TreeMap<>()).headMap("b")));
        add("a case-insensitive map", () -> fillMap(new TreeMap<>(String.CASE_INSENSITIVE_ORDER)), map -> map.get("A"));
        add("other hash maps", () -> list(fillMap(new Hashtable<>()), fillMap(new ConcurrentHashMap<>())));
        add(
                "Properties with defaults",
                () -> new Properties(with(new Properties(), defaults -> defaults.setProperty("a", "b"))),
                properties -> properties.getProperty("a"));
        add("enum maps", () -> list(new EnumMap<>(Month.class), new EnumMap<>(Map.of(Month.MAY, 5))));
        add("an identity map beside its string key", () -> pairWithIdentityMap("ab".repeat(2)), JdkSamples::lookUpKey);
        add("an identity map beside its boxed key", () -> pairWithIdentityMap(1000L), JdkSamples::lookUpKey);
        add("an identity map beside its list key", () -> pairWithIdentityMap(list(1)), JdkSamples::lookUpKey);
        add(
                "an identity map after many strings",
                () -> {
                    List<Object> many = IntStream.range(0, 70_000)
                            .mapToObj(i -> "s" + i)
                            .collect(Collectors.toCollection(ArrayList::new));
                    many.addAll(pairWithIdentityMap("ab".repeat(2)));
                    return many;
                },
                JdkSamples::lookUpKey);
        add(
                "entries",
                () -> list(
                        new AbstractMap.SimpleEntry<>(1, null), new AbstractMap.SimpleImmutableEntry<>("a", list())));
    }

    private void addOtherSamples() {
        add(
                "identifiers",
                () -> list(
                        new UUID(-1, 2), URI.create("file:/a%20b?c#d"), new File("a/b"), Currency.getInstance("NOK")));
        add("a locale with a script and an extension", () -> Locale.forLanguageTag("zh-Hant-TW-u-nu-hanidec"));
        add(
                "a pattern with flags",
                () -> Pattern.compile("a.", Pattern.CASE_INSENSITIVE),
                pattern -> pattern.matcher("Ab").matches());
        add("string builders", () -> list(twice(new StringBuilder("a")), new StringBuffer("\u20ac")));
        add("a number format", () -> new DecimalFormat("#,##0.0"), format -> format.format(1234.56));
        add("classes", () -> list(int.class, void.class, String[][].class, Runnable.class, Object.class));
        add(
                "an exception with a cause and a suppressed one",
                () -> with(
                        new IOException("outer", new IllegalStateException("cause")),
                        failure -> failure.addSuppressed(new AssertionError("suppressed"))));
    }

    static List<Object> list(@Nullable Object... elements) {
        return new ArrayList<>(Arrays.asList(elements));
    }

    static List<Object> twice(Object element) {
        return list(element, element);
    }

    static <T> T with(T value, Consumer<T> change) {
        change.accept(value);
        return value;
    }

    private static <M extends Map<String, Integer>> M fillMap(M map) {
        Stream.of("c", "a", "b").forEach(key -> map.put(key, map.size()));
        return map;
    }

    private static List<Object> getOrderAfterAccess(Map<String, Integer> map) {
        return list(map.get("c"), List.copyOf(map.keySet()));
    }

    private static List<Object> pairWithIdentityMap(Object key) {
        return list(key, with(new IdentityHashMap<>(), map -> map.put(key, "found")));
    }

    private static @Nullable Object lookUpKey(List<Object> endingInKeyAndMap) {
        int last = endingInKeyAndMap.size() - 1;
        return ((Map<?, ?>) endingInKeyAndMap.get(last)).get(endingInKeyAndMap.get(last - 1));
    }
}
