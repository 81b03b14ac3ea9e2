package io.piececast.serializer.fory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.spi.SerializerProvider;
import io.piececast.testkit.SerializerContract;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.InvalidObjectException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.fory.annotation.Ignore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings({"serial", "UnusedVariable", "JavaUtilDate"}) // Serialization reads the fields.
class ForySerializerTest extends SerializerContract {
    private static final ClassLoader LOADER = ForySerializerTest.class.getClassLoader();
    private static final byte FORY_MARKER = 'F';
    private static final byte FALLBACK_MARKER = 'J';

    @Override
    protected SerializerProvider provider() {
        return new ForySerializerProvider();
    }

    @Test
    void allowedClassesAreEncodedByForyAndKeepTheirIdentity() throws Exception {
        for (Object value : createAllowedValues()) {
            ValueHolder holder = new ValueHolder(value);
            List<Object> shared = new ArrayList<>(List.of(value, holder, new ForyPair(value, value), value));
            assertThat(write(shared)[0]).as("the marker of %s", value).isEqualTo(FORY_MARKER);

            assertThat(write(value)[0])
                    .as("the marker of an unshared %s", value)
                    .isEqualTo(FORY_MARKER);
            assertThat(copy(new ValueHolder(value)).content)
                    .usingRecursiveComparison()
                    .isEqualTo(value);

            List<Object> copy = copy(shared);

            assertThat(copy.getFirst())
                    .hasSameClassAs(value)
                    .isSameAs(((ValueHolder) copy.get(1)).content)
                    .isSameAs(((ForyPair) copy.get(2)).second())
                    .isSameAs(copy.getLast())
                    .usingRecursiveComparison()
                    .isEqualTo(value);
        }
    }

    @Test
    void typedFieldsKeepTheirValuesAndIdentity() throws Exception {
        TypedFields fields = new TypedFields();
        Object[] value = {fields, fields.instant, fields.uuid, fields.decimal, fields.numbers, fields.pair};
        assertThat(write(value)[0]).isEqualTo(FORY_MARKER);

        Object[] copy = copy(value);

        TypedFields actual = (TypedFields) copy[0];
        assertThat(actual).usingRecursiveComparison().isEqualTo(fields);
        assertThat(copy)
                .usingElementComparator((left, right) -> left == right ? 0 : 1)
                .containsExactly(actual, actual.instant, actual.uuid, actual.decimal, actual.numbers, actual.pair);
        assertThat(actual.instants.getFirst()).isSameAs(actual.instant);
        assertThat(actual.pairs.get(TimeUnit.DAYS)).isSameAs(actual.pair);
    }

    @Test
    void oneUnsupportedObjectMakesTheWholeValueFallBack() throws IOException {
        ValueHolder cycle = new ValueHolder("");
        cycle.content = new ForyPair(cycle, "");
        for (Object unsupported : List.of(
                new Properties(),
                Locale.ROOT,
                new LinkedHashMap<>(16, 0.75f, true),
                new IdentityHashMap<>(),
                new Annotated(),
                cycle.content)) {
            assertThat(write(new Object[] {createAllowedValues(), unsupported})[0])
                    .as("the marker of a %s", unsupported.getClass())
                    .isEqualTo(FALLBACK_MARKER);
        }
    }

    @Test
    void aValuePastTheDepthLimitFallsBack() throws Exception {
        Object deepest = createNestedMaps(WriteValidator.MAX_DEPTH);
        assertThat(write(deepest)[0]).isEqualTo(FORY_MARKER);
        assertThat(copy(deepest)).isEqualTo(deepest);
        assertThat(write(createNestedArrays(WriteValidator.MAX_DEPTH + 1))[0]).isEqualTo(FALLBACK_MARKER);
        assertThat(Arrays.deepEquals(copy(createNestedArrays(1001)), createNestedArrays(1001)))
                .isTrue();
    }

    @Test
    void largeContainersOfNullsAndEmptyObjectsAreCopied() throws Exception {
        List<Object> nulls = new ArrayList<>(Collections.nCopies(20_000, null));
        Object[] empty = IntStream.range(0, 20_000).mapToObj(_ -> new Empty()).toArray();
        Object[] value = {nulls, nulls.toArray(), empty};
        assertThat(copy(value)).isEqualTo(value);
    }

    @Test
    void anObjectIsSharedEvenAfterManyThatAreNot() throws Exception {
        List<ValueHolder> holders =
                IntStream.range(0, 100_000).mapToObj(ValueHolder::new).collect(Collectors.toList());
        holders.add(new ValueHolder(holders.get(50_000)));

        List<ValueHolder> copy = copy(holders);

        assertThat(copy.getLast().content).isSameAs(copy.get(50_000));
    }

    @Test
    void typedFieldsAreCopiedWithoutReferenceTracking() throws Exception {
        UnsharedFields fields = new UnsharedFields();
        assertThat(write(fields)[0]).isEqualTo(FORY_MARKER);
        assertThat(copy(fields)).usingRecursiveComparison().isEqualTo(fields);
    }

    @Test
    void aLongStringIsSharedEvenAfterManyThatAreNot() throws Exception {
        List<String> strings = createUniqueStrings();
        String longString = "x".repeat(129);
        strings.addAll(List.of(longString, longString));

        List<String> copy = copy(strings);

        assertThat(copy).isEqualTo(strings);
        assertThat(copy.get(100_000)).isSameAs(copy.get(100_001));
    }

    @Test
    void aShortStringThatRepeatsOftenIsSharedEvenAfterManyThatAreNot() throws Exception {
        List<String> strings = createUniqueStrings();
        strings.addAll(Collections.nCopies(10_000, "repeated"));

        Set<String> instances = Collections.newSetFromMap(new IdentityHashMap<>());
        instances.addAll(copy(strings).subList(100_000, 110_000));

        assertThat(instances).hasSize(1);
    }

    @Test
    void aRecordConstructorsFailureNamesTheRecord() throws Exception {
        Validated record = new Validated(new ArrayList<>(List.of(1)));
        record.elements().clear();
        assertThatThrownBy(() -> copy(new ValueHolder(record)))
                .isInstanceOf(InvalidObjectException.class)
                .hasMessageContainingAll("Validated", "elements is empty");
    }

    @Test
    void aClassThatTheClassTableOmitsIsRejected() throws Exception {
        byte[] scalar = write(1L);
        byte[] list = write(new ArrayList<>());
        int headerBytes = 1 + Integer.BYTES;
        int entryBytes = Short.BYTES + ArrayList.class.getName().length() + Long.BYTES;
        byte[] withoutTable = ByteBuffer.allocate(list.length - entryBytes)
                .put(scalar, 0, headerBytes)
                .put(list, headerBytes + entryBytes, list.length - headerBytes - entryBytes)
                .array();
        assertThatThrownBy(() -> serializer().read(new ByteArrayInputStream(withoutTable), LOADER, null))
                .isInstanceOf(InvalidClassException.class)
                .hasMessageContainingAll("java.util.ArrayList", "class table");
    }

    @Test
    void anotherSerializersBytesAreRejected() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject("text");
        assertThatThrownBy(() -> serializer().read(new ByteArrayInputStream(bytes.toByteArray()), LOADER, null))
                .hasMessageContaining("not written by the fory serializer");
    }

    @Test
    @Tag("heavy")
    void aValuePastTwoGibibytesStreams(@TempDir Path directory) throws Exception {
        long[] large = new long[300_000_000];
        large[large.length - 1] = 7;
        Path file = directory.resolve("value");
        try (OutputStream out = Files.newOutputStream(file)) {
            serializer().write(new Object[] {large}, out);
        }
        try (InputStream in = Files.newInputStream(file)) {
            assertThat(Arrays.mismatch((long[]) ((Object[]) serializer().read(in, LOADER, null))[0], large))
                    .isNegative();
        }
    }

    private static Object[] createAllowedValues() {
        Map<String, Integer> map = Map.of("a", 1);
        return new Object[] {
            "text",
            new ValueHolder(1),
            new ForyPair(1.5, 'c'),
            TimeUnit.DAYS,
            BigInteger.ONE.shiftLeft(4095).negate(),
            new BigDecimal(BigInteger.ONE.shiftLeft(4095), -1000),
            new BigDecimal("1.10"),
            new BigDecimal("0.000"),
            new UUID(1, 2),
            new Date(-5),
            Instant.MAX,
            Duration.ofNanos(-1),
            LocalDate.MIN,
            LocalTime.MAX,
            LocalDateTime.MAX,
            new int[1][1],
            new String[] {"b", null},
            new Long[] {1L, null},
            new TimeUnit[] {TimeUnit.DAYS, null},
            new ArrayList<>(map.keySet()),
            new ArrayDeque<>(map.keySet()),
            new LinkedHashSet<>(map.keySet()),
            Collections.unmodifiableSet(new HashSet<>(map.keySet())),
            Collections.unmodifiableMap(new HashMap<>(map)),
            new AbstractMap.SimpleEntry<>("a", 1),
            new LinkedHashMap<>(map),
            new TreeMap<>(map),
            new ConcurrentHashMap<>(map)
        };
    }

    private static List<String> createUniqueStrings() {
        return IntStream.range(0, 100_000).mapToObj(i -> "s" + i).collect(Collectors.toCollection(ArrayList::new));
    }

    private static Object[] createNestedArrays(int depth) {
        return depth == 1 ? new Object[0] : new Object[] {createNestedArrays(depth - 1)};
    }

    private static Map<Object, Object> createNestedMaps(int depth) {
        return new HashMap<>(depth == 1 ? Map.of() : Map.of(depth, createNestedMaps(depth - 1)));
    }

    private static final class ValueHolder implements Serializable {
        Object content;

        ValueHolder(Object content) {
            this.content = content;
        }
    }

    private static final class TypedFields implements Serializable {
        final Instant instant = Instant.ofEpochSecond(1, 2);
        final UUID uuid = new UUID(1, 2);
        final BigDecimal decimal = new BigDecimal("2.50");
        final int[] numbers = {1};
        final ForyPair pair = new ForyPair(1, 2);
        final TimeUnit unit = TimeUnit.DAYS;
        final List<Instant> instants = new ArrayList<>(Arrays.asList(instant, null));
        final Map<TimeUnit, ForyPair> pairs = new HashMap<>(Map.of(unit, pair));
        final Map<String, Long> counts = Collections.unmodifiableMap(new HashMap<>(Map.of("a", 1L)));
        final Set<String> names = Collections.unmodifiableSet(new HashSet<>(Set.of("b")));
        Locale absent;
    }

    private static final class UnsharedFields implements Serializable {
        final Instant instant = Instant.ofEpochSecond(1, 2);
        final BigDecimal decimal = new BigDecimal("2.50");
        final int[][] numbers = {{1}, null};
        final TimeUnit unit = TimeUnit.DAYS;
        final List<ForyPair> pairs = new ArrayList<>(Arrays.asList(new ForyPair(null, 1), null));
        final Map<String, ForyPair> nulls = new HashMap<>(Collections.singletonMap(null, new ForyPair("a", null)));
        final Map<String, Long> counts = Collections.unmodifiableMap(new HashMap<>(Map.of("b", 1L)));
        ForyPair absentPair;
        Long absentNumber;
        String absentText;
    }

    private static final class Annotated implements Serializable {
        @Ignore
        int ignoredByFory = 1;
    }

    private record ForyPair(Object first, Object second) implements Serializable {}

    private record Empty() implements Serializable {}

    private record Validated(List<Integer> elements) implements Serializable {
        Validated {
            if (elements.isEmpty()) {
                throw new IllegalStateException("elements is empty");
            }
        }
    }
}
