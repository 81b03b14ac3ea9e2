package io.piececast.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.spi.Revision;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables that are read with another version of their record class. */
class RecordEvolutionTest {
    private static final Map<String, String> VERSIONS = Map.of(
            "old", "String name, Removed removed, int count, Long weight, List<Part> parts",
            "new", "List<Part> parts, double added, Integer count, String name, Long weight, Part addedPart",
            "wider", "String name, long count",
            "primitive", "long weight",
            "elements", "List<String> parts",
            "key", "String name",
            "longer-key", "int zone, String name");

    @TempDir
    static Path classes;

    /** Only the old version has the class of the removed component, and the new one's parts have gained a colour. */
    @BeforeAll
    static void compileVersions() throws IOException {
        for (Map.Entry<String, String> version : VERSIONS.entrySet()) {
            Path source =
                    Files.createDirectory(classes.resolve(version.getKey())).resolve("Item.java");
            boolean isOld = version.getKey().equals("old");
            Files.writeString(source, """
                    import java.util.List;
                    public record Item(%s) implements java.io.Serializable {}
                    %s
                    """.formatted(
                            version.getValue(),
                            isOld
                                    ? "record Removed(String text) {} record Part(int id) {}"
                                    : "record Part(String colour, int id) {}"));
            assertThat(ToolProvider.getSystemJavaCompiler()
                            .run(null, null, null, "-proc:none", "-cp", "", source.toString()))
                    .isZero();
        }
    }

    private final FormatFixture oldJvm = createJvm("old");
    private final FormatFixture newJvm = createJvm("new");

    @Test
    void componentsMatchByName() throws Exception {
        BroadcastTable<String, Object> table = transfer(createOldTable(), oldJvm, newJvm);

        assertThat(table.get("a").toString())
                .isEqualTo(
                        "Item[parts=[Part[colour=null, id=7]], added=0.0, count=4, name=bolt, weight=null, addedPart=null]");
        TableCursor<String, Object> cursor = table.cursor();
        assertThat(cursor.seek("a")).isTrue();
        assertThat(cursor.getLong("count")).isEqualTo(4);
        assertThat(cursor.getDouble("added")).isZero();
        assertThat(cursor.isNull("addedPart.id")).isTrue();
    }

    @Test
    void serializedTableEvolvesAndKeepsUnknownComponentsWhenItIsSentOn() throws Exception {
        BroadcastTable<String, Object> original = createOldTable();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        oldJvm.writeObject(original, bytes);
        Object relayed = newJvm.readObject(new ByteArrayInputStream(bytes.toByteArray()));

        assertThat(relayed.toString()).contains("added=0.0");
        assertThat(transfer(relayed, newJvm, oldJvm)).isEqualTo(original);
    }

    @ParameterizedTest
    @CsvSource({
        "wider, Item.count, int, long",
        "primitive, Item.weight, java.lang.Long, long",
        "elements, Item.parts, List<Part>, java.util.List<java.lang.String>"
    })
    void incompatibleTypeNamesTheComponentAndBothTypes(String version, String component, String stored, String local) {
        assertThatThrownBy(() -> transfer(createOldTable(), oldJvm, createJvm(version)))
                .isInstanceOf(InvalidClassException.class)
                .hasMessageContaining(component + " has the type " + stored + " in the table, but " + local + " in");
    }

    @Test
    void keyMayGainAComponentButNotLoseOne() throws Exception {
        FormatFixture shortKeys = createJvm("key");
        FormatFixture longKeys = createJvm("longer-key");
        BroadcastTable<Object, Object> table =
                transfer(BroadcastTable.copyOf(Map.of(create(shortKeys, "Item", "a"), 1)), shortKeys, longKeys);

        assertThat(table.get(create(longKeys, "Item", 0, "a"))).isEqualTo(1);
        assertThat(table.get(create(longKeys, "Item", 5, "a"))).isNull();
        assertThatThrownBy(() -> transfer(
                        BroadcastTable.copyOf(Map.of(create(longKeys, "Item", 5, "a"), 1)), longKeys, shortKeys))
                .isInstanceOf(InvalidClassException.class)
                .hasMessageContaining("Item.zone");
    }

    @Test
    void readerOfAnotherVersionFollowsDeltas() throws Exception {
        Revision publisher = oldJvm.adopt(createOldTable());
        Revision reader = newJvm.adopt(transfer(publisher.whole(), oldJvm, newJvm));
        Object delta = publisher.encode(new TableChanges<>().put("b", createOldItem("nut")));

        Object patched = reader.patch(
                        FormatFixture.CHANGES.read(new ByteArrayInputStream(oldJvm.write(delta)), newJvm), newJvm)
                .value();

        assertThat(((TableDelta) delta).replacesAll()).isFalse();
        assertThat(patched.toString()).contains("count=4, name=bolt", "count=4, name=nut");
    }

    @Test
    void changeWithANewComponentRewritesTheTable() throws Exception {
        Revision publisher = newJvm.adopt(transfer(createOldTable(), oldJvm, newJvm));
        Object item = create(newJvm, "Item", List.of(), 2.5, null, "nut", 9L, null);
        Object before = ((Map<?, ?>) publisher.value()).get("a");

        Revision patched = newJvm.patch(publisher, publisher.encode(new TableChanges<>().put("b", item)));

        assertThat(patched.value()).isEqualTo(Map.of("a", before, "b", item));
        assertThat(((TableDelta) patched.encode(new TableChanges<>().remove("a"))).replacesAll())
                .isFalse();
    }

    private BroadcastTable<String, Object> createOldTable() throws Exception {
        return BroadcastTable.copyOf(Map.of("a", createOldItem("bolt")));
    }

    private Object createOldItem(String name) throws Exception {
        return create(
                oldJvm, "Item", name, create(oldJvm, "Removed", "x"), 4, null, List.of(create(oldJvm, "Part", 7)));
    }

    private static Object create(FormatFixture jvm, String className, Object... arguments) throws Exception {
        Constructor<?> constructor = jvm.classLoader().loadClass(className).getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        return constructor.newInstance(arguments);
    }

    @SuppressWarnings("unchecked")
    private static <K> BroadcastTable<K, Object> transfer(Object table, FormatFixture from, FormatFixture to)
            throws Exception {
        return (BroadcastTable<K, Object>) FormatFixture.TABLES.read(new ByteArrayInputStream(from.write(table)), to);
    }

    private static FormatFixture createJvm(String version) {
        try {
            URL[] classPath = {classes.resolve(version).toUri().toURL()};
            return new FormatFixture(false, new URLClassLoader(classPath, RecordEvolutionTest.class.getClassLoader()));
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
