package io.piececast.core.serializer;

import static io.piececast.core.serializer.SerialForms.read;
import static io.piececast.core.serializer.SerialForms.readWithJdk;
import static io.piececast.core.serializer.SerialForms.write;
import static io.piececast.core.serializer.SerialForms.writeWithJdk;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.EOFException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputFilter.Config;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares the encoding of flat values with the JDK's own streams. */
class FlatValuesTest {

    @Test
    void aCopyHasTheSerializedFormOfTheJdksCopy() throws Exception {
        for (int seed = 0; seed < 300; seed++) {
            Object value = generateFlatValue(new Random(seed), seed);
            byte[] bytes = write(value);

            assertThat(bytes[0]).as("the format marker of seed %d", seed).isEqualTo((byte) FlatWriter.FORMAT_MARKER);
            // The form shows classes, order, capacities and shared references.
            assertThat(writeWithJdk(read(bytes, null)))
                    .as("seed %d", seed)
                    .isEqualTo(writeWithJdk(readWithJdk(writeWithJdk(value), null)));
        }
    }

    @Test
    void aHashTableOfEverySizeHasTheJdksCapacityAndOrder() throws Exception {
        Map<String, Integer> map = new HashMap<>();
        for (int size = 1; size <= 200; size++) {
            map.put(Integer.toHexString(size * 0x9E3779B9), 1000 + size);
            for (Object value : List.of(map, new HashSet<>(map.keySet()))) {
                assertThat(writeWithJdk(read(write(value), null)))
                        .as("size %d", size)
                        .isEqualTo(writeWithJdk(readWithJdk(writeWithJdk(value), null)));
            }
        }
    }

    @Test
    void valuesThatTheFlatEncodingWouldChangeUseTheJdk() throws Exception {
        Map<Object, Object> dense = new HashMap<>(16, 4);
        Map<Object, Object> byAccess = new LinkedHashMap<>(16, 0.75f, true);
        Set<Object> sparse = new HashSet<>(16, 0.25f);
        Stream.of(dense, byAccess).forEach(map -> map.put("key", 1));
        sparse.add("element");
        List<Object> lateObject = new ArrayList<>(Collections.nCopies(5000, "text"));
        lateObject.add(new UUID(1, 2));
        Object[] cycle = new Object[1];
        cycle[0] = cycle;

        for (Object value : List.of(dense, byAccess, sparse, lateObject, cycle, new Subclass(), new HashMap<>())) {
            assertThat(write(value)).endsWith(writeWithJdk(value));
        }
    }

    @Test
    void aFilterDecidesAsItDoesForTheJdk() throws Exception {
        List<String> patterns = List.of(
                "!java.lang.Number",
                "!java.lang.Long",
                "!java.lang.Boolean",
                "!java.lang.String",
                "!java.lang.Object",
                "!java.util.HashMap",
                "!java.util.HashSet",
                "!java.util.ArrayList",
                "!java.util.Map$Entry",
                "java.lang.*;!*",
                "maxdepth=1",
                "maxdepth=3",
                "maxarray=100000");
        for (int seed = 0; seed < 60; seed++) {
            Object value = generateFlatValue(new Random(seed), seed);
            for (String pattern : patterns) {
                ObjectInputFilter filter = Config.createFilter(pattern);
                boolean allowed = catchThrowable(() -> readWithJdk(writeWithJdk(value), filter)) == null;

                assertThat(catchThrowable(() -> read(write(value), filter)) == null)
                        .as("whether %s allows seed %d", pattern, seed)
                        .isEqualTo(allowed);
            }
        }
    }

    @Test
    void aTruncatedValueFails() throws Exception {
        byte[] bytes = write(new ArrayList<>(List.of("text", 1L, new float[9], "\ud800", "x".repeat(600))));
        for (int length = 0; length < bytes.length; length++) {
            byte[] truncated = Arrays.copyOf(bytes, length);
            assertThatThrownBy(() -> read(truncated, null)).isInstanceOf(EOFException.class);
        }
    }

    private static Object generateFlatValue(Random random, int kind) {
        List<Object> elements = new ArrayList<>();
        // Arrays hash by identity, so they are no keys here.
        boolean arrays = kind % 8 < 2;
        for (int i = 1 + random.nextInt(1 << random.nextInt(12)); i > 0; i--) {
            boolean repeat = !elements.isEmpty() && random.nextInt(4) == 0;
            elements.add(repeat ? elements.get(random.nextInt(elements.size())) : generateLeaf(random, arrays));
        }
        return switch (kind % 8) {
            case 0 -> elements;
            case 1 -> elements.toArray(new Serializable[0]);
            case 2 -> addAll(new HashSet<>(), elements);
            case 3 -> addAll(new LinkedHashSet<>(), elements);
            case 4, 5 -> {
                Map<Object, Object> map = kind % 8 == 4 ? new HashMap<>() : new LinkedHashMap<>();
                elements.forEach(key -> map.put(key, random.nextBoolean() ? key : generateLeaf(random, true)));
                yield map;
            }
            case 6 -> new float[1 + random.nextInt(9)][random.nextInt(20_000)];
            default -> generateText(random).repeat(random.nextInt(3) * random.nextInt(15_000));
        };
    }

    private static Set<Object> addAll(Set<Object> set, List<Object> elements) {
        set.addAll(elements);
        return set;
    }

    private static Object generateLeaf(Random random, boolean arrays) {
        return switch (random.nextInt(arrays ? 15 : 11)) {
            case 0 -> random.nextLong(1000, Long.MAX_VALUE);
            case 1 -> random.nextInt(Integer.MIN_VALUE, -1000);
            case 2 -> random.nextGaussian();
            case 3 -> random.nextFloat();
            case 4 -> (short) random.nextInt();
            case 5 -> (byte) random.nextInt();
            case 6 -> (char) random.nextInt();
            case 7 -> random.nextBoolean();
            case 8 -> null;
            case 9, 10 -> generateText(random);
            case 11 -> random.longs(random.nextInt(50)).toArray();
            case 12 -> random.doubles(random.nextInt(50)).toArray();
            case 13 -> generateText(random).toCharArray();
            default ->
                generateText(random).repeat(random.nextInt(50) == 0 ? 9000 : 1).getBytes(UTF_8);
        };
    }

    private static String generateText(Random random) {
        String alphabet = "ab?\0é€\ud83d\ude00".substring(0, random.nextInt(2, 9));
        return random.ints(random.nextInt(1, 8), 0, alphabet.length())
                .collect(StringBuilder::new, (text, i) -> text.append(alphabet.charAt(i)), StringBuilder::append)
                .toString();
    }

    private static final class Subclass extends ArrayList<String> {
        private static final long serialVersionUID = 1;

        Subclass() {
            super(List.of("element"));
        }
    }
}
