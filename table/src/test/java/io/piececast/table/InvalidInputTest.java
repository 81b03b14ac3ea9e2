package io.piececast.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.FieldSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import io.piececast.spi.Revision;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** Invalid input is rejected with a message that names it. */
class InvalidInputTest {
    record Linked(URI link) {}

    record Caseless(String text) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Caseless that && text.equalsIgnoreCase(that.text);
        }

        @Override
        public int hashCode() {
            return text.length();
        }
    }

    record Chain(Chain next) {}

    record Tagged(List<?> tags) {}

    @Test
    @SuppressWarnings({"ArrayAsKeyOfSetOrMap", "DistinctVarargsChecker"}) // The mistake under test.
    void rejectsDuplicateKey() {
        TableBuilder<String, String> builder =
                BroadcastTable.builder(String.class, String.class).putAll(TableSamples.strings(30_000));

        assertThatIllegalArgumentException()
                .isThrownBy(builder.put("key 12345", "again")::build)
                .withMessageContaining("\"key 12345\" was given twice");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BroadcastTable.copyOf(new HashMap<>(Map.of(new byte[] {10}, 1, new byte[] {10}, 2))))
                .withMessageContaining("0x0a was given twice");
    }

    @Test
    void rejectsKeyThatIsRepeatedManyTimes() {
        TableBuilder<Long, Long> builder = BroadcastTable.builder(long.class, long.class);
        LongStream.range(0, 300_000).forEach(i -> builder.put(7L, i));

        assertThatIllegalArgumentException().isThrownBy(builder::build).withMessageContaining("key 7 was");
    }

    @Test
    void rejectedEntryLeavesTheBuilderUsable() {
        TableBuilder<String, Tagged> builder = BroadcastTable.builder(String.class, Tagged.class);

        assertThatNullPointerException().isThrownBy(() -> builder.put(null, new Tagged(null)));
        assertThatNullPointerException()
                .isThrownBy(() -> builder.put("a", null))
                .withMessageContaining("\"a\" is null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.put("b", new Tagged(List.of(1, "two"))))
                .withMessageContainingAll("\"b\"", "Tagged.tags", "java.lang.String", "java.lang.Integer");
        assertThat(builder.put("c", new Tagged(List.of(3))).build()).containsOnlyKeys("c");
        assertThatIllegalStateException().isThrownBy(builder::build);
    }

    @ParameterizedTest
    @ValueSource(strings = {"key 1", "key 70000", "key 119999"})
    void rejectsNullOnAnyThreadOfACopy(String key) {
        Map<String, String> map = TableSamples.strings(120_000);
        map.put(key, null);

        assertThatNullPointerException()
                .isThrownBy(() -> BroadcastTable.copyOf(map))
                .withMessageContaining(key);
    }

    @Test
    void rejectsUnsupportedTypes() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BroadcastTable.copyOf(Map.of(Set.of(1), "a")))
                .withMessageContainingAll("keys", "java.util.Set", "KeyCodec");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BroadcastTable.builder(Caseless.class, String.class))
                .withMessageContainingAll("its own equals()", "implements KeyCodec<Caseless>");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BroadcastTable.builder(String.class, Linked.class))
                .withMessageContainingAll(
                        "java.net.URI",
                        "Linked.link",
                        "record LinkedCodec() implements ValueCodec<Linked>",
                        "class LinkedCodec extends ValueCodec[Linked]",
                        "class LinkedCodec : ValueCodec<Linked>");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BroadcastTable.builder(String.class, Chain.class))
                .withMessageContainingAll("Chain.next", "recursive");
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BroadcastTable.copyOf(Map.of(1, cycle)))
                .withMessageContaining("recursive");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BroadcastTable.copyOf(new TreeMap<String, Object>(Map.of("a", 1, "b", 2L))))
                .withMessageContainingAll("\"b\"", "java.lang.Long", "java.lang.Integer");
    }

    @Test
    void aKeyOfAnotherTypeIsAbsent() {
        BroadcastTable<Integer, String> table = BroadcastTable.copyOf(Map.of(1, "one"));

        assertThat(table.get(1)).isEqualTo("one");
        assertThat(table.get((1L << 32) + 1)).isNull();
        assertThat(table.getAll(new long[] {(1L << 32) + 1})).containsOnlyNulls();
        Map<URI, Integer> links = BroadcastTable.copyOf(Map.of(URI.create("urn:a"), 1), new TableSamples.UriKeyCodec());
        Object text = "urn:a";
        assertThat(links.get(text)).isNull();
        Object boxed = 1L;
        assertThat(table.get(boxed)).isNull();
        assertThat(BroadcastTable.copyOf(Map.of("12345678", 1)).containsKey(0x3837363534333231L))
                .isFalse();
        assertThatThrownBy(() -> table.getLong(1, 0)).hasMessageContaining("values are String");
    }

    @Test
    void rejectsChangesOfOtherTypes() {
        FormatFixture formats = new FormatFixture(false);
        Revision revision = formats.adopt(BroadcastTable.copyOf(Map.of("a", 1)));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> formats.patch(revision, new TableChanges<>().put("b", "text")))
                .withMessageContainingAll("\"b\"", "java.lang.Integer");
        assertThatIllegalArgumentException().isThrownBy(() -> formats.patch(revision, new TableChanges<>().remove(1L)));
    }

    @Test
    void kryoFailsWithAdviceAndWorksWithJavaSerializer() {
        BroadcastTable<String, Integer> table = BroadcastTable.copyOf(Map.of("a", 1));
        Kryo kryo = new Kryo();
        kryo.setRegistrationRequired(false);
        kryo.setInstantiatorStrategy(new StdInstantiatorStrategy());

        assertThatThrownBy(() -> roundTrip(kryo, table)).hasMessageContaining("JavaSerializer");
        kryo.register(BroadcastTable.class, new FieldSerializer<>(kryo, BroadcastTable.class));
        assertThatThrownBy(() -> roundTrip(kryo, table).get("a")).hasMessageContaining("JavaSerializer");
        kryo.register(BroadcastTable.class, new JavaSerializer());
        assertThat(roundTrip(kryo, table).get("a")).isEqualTo(1);
    }

    private static Map<?, ?> roundTrip(Kryo kryo, Object value) {
        Output out = new Output(64, -1);
        kryo.writeClassAndObject(out, value);
        return (Map<?, ?>) kryo.readClassAndObject(new Input(out.toBytes()));
    }
}
