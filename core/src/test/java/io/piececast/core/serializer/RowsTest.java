package io.piececast.core.serializer;

import static io.piececast.core.serializer.SerialForms.read;
import static io.piececast.core.serializer.SerialForms.readWithJdk;
import static io.piececast.core.serializer.SerialForms.write;
import static io.piececast.core.serializer.SerialForms.writeWithJdk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InvalidClassException;
import java.io.InvalidObjectException;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the encoding of collections of plain objects with the JDK's own streams. */
class RowsTest {
    private static final int ROW_COUNT = 3 * RowWriterRegistry.ELEMENTS_PER_CLASS;

    @Test
    void aCopyHasTheSerializedFormOfTheJdksCopy() throws Exception {
        for (int seed = 0; seed < 9; seed++) {
            assertReadAsByTheJdk(generateValue(seed), RowSamples.class.getClassLoader());
        }
    }

    @Test
    void noConstructorOfAClassRuns() throws Exception {
        List<Object> items = generateRows(() -> new RowSamples.Item(new Random(1), null, "name"));
        assertThat((List<?>) read(writeFlat(items), null)).allMatch(item -> ((RowSamples.Item) item).cached() == 0);
    }

    @ParameterizedTest
    @CsvSource({"amount, weight", "label, title", "readObjecx, readObject", "latitude, altitude"})
    void aClassThatDiffersAtTheReceiverIsReadByTheJdksRules(String before, String after) throws Exception {
        ClassLoader loader = RowSamples.createEditingLoader(text -> text.replace(before, after));
        assertThat(writeWithJdk(read(writeFlat(generateValue(0)), loader, null)))
                .isNotEqualTo(writeWithJdk(read(writeFlat(generateValue(0)), null)));
        for (int seed = 0; seed < 3; seed++) {
            assertReadAsByTheJdk(generateValue(seed), loader);
        }
    }

    @Test
    void aMissingEnumFailsOnlyIfTheReceiverStillRefersToIt() throws Exception {
        // Renaming the field and its type removes both from the receiver's version.
        ClassLoader loader = RowSamples.createEditingLoader(text -> {
            if (text.contains("readObjecx")) {
                return text.replace("colour", "unused").replace("Colour", "Unused");
            }
            return text.contains("GREEN") ? null : text;
        });
        Random random = new Random(1);
        List<Object> items = generateRows(() -> new RowSamples.Item(random, "label", "name"));
        assertReadAsByTheJdk(items, loader);

        for (Object last : List.of(
                RowSamples.Colour.RED,
                new RowSamples.RowSuperclass(random, RowSamples.Colour.RED),
                new RowSamples.Item(random, RowSamples.Colour.RED, ""))) {
            items.set(items.size() - 1, last);
            assertThatThrownBy(() -> read(writeFlat(items), loader, null))
                    .isInstanceOf(ClassNotFoundException.class)
                    .hasMessageContaining("RowSamples$Colour");
        }
    }

    @Test
    void aClassThatCannotBeReadIsNamed() throws Exception {
        byte[] bytes = writeFlat(generateValue(0));
        assertThatThrownBy(() ->
                        read(bytes, RowSamples.createEditingLoader(text -> text.replace("ABCDEFGH", "ABCDEFGX")), null))
                .isInstanceOf(InvalidClassException.class)
                .hasMessageContainingAll("RowSamples$Item", "serialVersionUID");
        assertThatThrownBy(() -> read(
                        bytes, RowSamples.createEditingLoader(text -> text.contains("readObjecx") ? null : text), null))
                .isInstanceOf(ClassNotFoundException.class)
                .hasMessageContaining("RowSamples$Item");
        assertThatThrownBy(
                        () -> read(bytes, RowSamples.createEditingLoader(text -> text.replace("GREEN", "BEIGE")), null))
                .isInstanceOf(InvalidObjectException.class)
                .hasMessageContainingAll("GREEN", "RowSamples$Colour");
        assertThatThrownBy(() ->
                        read(bytes, RowSamples.createEditingLoader(text -> text.replace("accepted", "rejected")), null))
                .isInstanceOf(InvalidObjectException.class)
                .hasMessageContaining("invalid location");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "!io.piececast.core.serializer.RowSamples$Item",
                "!io.piececast.core.serializer.RowSamples$RowSuperclass",
                "!io.piececast.core.serializer.RowSamples$ValidatedLocation",
                "!io.piececast.core.serializer.RowSamples$Colour",
                "!java.lang.Enum",
                "!java.lang.String",
                "!java.lang.Long",
                "io.piececast.**;java.base/*;!*",
                "maxdepth=2",
                "maxdepth=4",
                "maxrefs=1000",
                "maxbytes=1000"
            })
    void aFilterDecidesAsItDoesForTheJdk(String pattern) throws Exception {
        ObjectInputFilter filter = ObjectInputFilter.Config.createFilter(pattern);
        Object value = generateValue(0);
        for (ClassLoader loader : List.of(
                RowSamples.class.getClassLoader(),
                RowSamples.createEditingLoader(text -> text.replace("amount", "weight")))) {
            assertThat(catchThrowable(() -> read(writeFlat(value), loader, filter)) == null)
                    .isEqualTo(catchThrowable(() -> readWithJdk(writeWithJdk(value), loader, filter)) == null);
        }
    }

    @Test
    void valuesThatAreNotRowsOfLeavesUseTheJdk() throws Exception {
        Random random = new Random(1);
        List<Object> few = new ArrayList<>(List.of(new RowSamples.RowSuperclass(random, "one")));
        List<Object> nested = generateRows(() -> new RowSamples.RowSuperclass(random, "text"));
        nested.add(new RowSamples.RowSuperclass(random, new RowSamples.RowSuperclass(random, "inner")));
        List<Object> cycle = generateRows(() -> new RowSamples.RowSuperclass(random, "text"));
        cycle.add(new RowSamples.RowSuperclass(random, cycle));
        List<Object> jdkObjects = generateRows(() -> new UUID(1, 2));

        for (Object value : List.of(few, nested, cycle, jdkObjects)) {
            assertThat(write(value)).endsWith(writeWithJdk(value));
        }
    }

    @Test
    void neitherWriterNorReaderRetainsTheClassLoader() throws Exception {
        WeakReference<ClassLoader> loader = copyWithANewLoader();
        // A JIT compilation that is in progress holds the classes of its methods.
        await().untilAsserted(() -> {
            // The JDK's own streams keep class descriptions softly, and a request that cannot be met clears those.
            assertThatThrownBy(() -> new long[Integer.MAX_VALUE - 8].clone()).isInstanceOf(OutOfMemoryError.class);
            System.gc();
            // Not get(): the error of a failed attempt would hold the loader.
            assertThat(loader.refersTo(null)).as("collected").isTrue();
        });
    }

    private static WeakReference<ClassLoader> copyWithANewLoader() throws Exception {
        ClassLoader loader = RowSamples.createEditingLoader(text -> text);
        writeFlat(read(writeFlat(generateValue(0)), loader, null));
        return new WeakReference<>(loader);
    }

    /** The form shows classes, fields, order and shared references. */
    private static void assertReadAsByTheJdk(Object value, ClassLoader loader) throws Exception {
        assertThat(writeWithJdk(read(writeFlat(value), loader, null)))
                .isEqualTo(writeWithJdk(readWithJdk(writeWithJdk(value), loader, null)));
    }

    private static byte[] writeFlat(Object value) throws IOException {
        byte[] bytes = write(value);
        assertThat(bytes[0]).as("the format marker").isEqualTo((byte) FlatWriter.FORMAT_MARKER);
        return bytes;
    }

    private static List<Object> generateRows(Supplier<Object> element) {
        return Stream.generate(element).limit(ROW_COUNT).collect(Collectors.toCollection(ArrayList::new));
    }

    /** Rows and leaves, of which some occur twice, both as elements and in fields. */
    private static Object generateValue(int seed) {
        Random random = new Random(seed);
        List<Object> leaves = new ArrayList<>(Arrays.asList(null, "", RowSamples.Colour.GREEN));
        List<Object> elements = new ArrayList<>();
        for (int i = 0; i < ROW_COUNT; i++) {
            String name = "name " + i;
            leaves.add(List.of(name, 1000L + i, new float[i % 40]).get(random.nextInt(3)));
            Object leaf = leaves.get(random.nextBoolean() ? leaves.size() - 1 : random.nextInt(leaves.size()));
            elements.add(
                    switch (random.nextInt(i == 0 ? 4 : 5)) {
                        case 0 -> new RowSamples.Item(random, leaf, name);
                        case 1 -> new RowSamples.RowSuperclass(random, leaf);
                        case 2 ->
                            new RowSamples.ValidatedLocation(
                                    name, random.nextGaussian(), leaf, (byte) -i, (char) -i, i % 2 == 0);
                        case 3 -> leaf;
                        default -> elements.get(random.nextInt(i));
                    });
        }
        if (seed % 3 < 2) {
            return seed % 3 == 0 ? elements : elements.toArray(new Serializable[0]);
        }
        Map<Object, Object> map = new HashMap<>();
        elements.forEach(element -> map.put(1000L + map.size(), element));
        return map;
    }
}
