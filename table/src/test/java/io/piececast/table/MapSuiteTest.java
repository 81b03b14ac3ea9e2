package io.piececast.table;

import com.google.common.collect.testing.MapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Guava's suite for maps and their views. */
class MapSuiteTest {
    @TestFactory
    Stream<DynamicTest> ofBuilt() {
        return suite("built", MapSuiteTest::build);
    }

    /** Its base has an entry that is removed and one that is replaced, and lacks the last. */
    @TestFactory
    Stream<DynamicTest> patched() {
        FormatFixture formats = new FormatFixture(false);
        return suite("patched", entries -> {
            Map<String, String> base = new HashMap<>(build(entries));
            TableChanges<String, String> changes = new TableChanges<String, String>().remove("gone");
            base.put("gone", "soon");
            if (!entries.isEmpty()) {
                Map.Entry<String, String> first = entries.get(0);
                Map.Entry<String, String> last = entries.get(entries.size() - 1);
                base.put(first.getKey(), "stale");
                base.remove(last.getKey());
                changes.put(first.getKey(), first.getValue()).put(last.getKey(), last.getValue());
            }
            try {
                return FormatFixture.tableOf(
                        formats.adopt(BroadcastTable.copyOf(base)).patch(changes, formats));
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        });
    }

    private static Map<String, String> build(List<Map.Entry<String, String>> entries) {
        TableBuilder<String, String> builder = BroadcastTable.builder(String.class, String.class);
        entries.forEach(entry -> builder.put(entry.getKey(), entry.getValue()));
        return builder.build();
    }

    private static Stream<DynamicTest> suite(
            String name, Function<List<Map.Entry<String, String>>, Map<String, String>> mapFactory) {
        return flatten(MapTestSuiteBuilder.using(new TestStringMapGenerator() {
                    @Override
                    protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                        return mapFactory.apply(Arrays.asList(entries));
                    }
                })
                .named(name)
                .withFeatures(
                        CollectionSize.ANY,
                        MapFeature.ALLOWS_ANY_NULL_QUERIES,
                        MapFeature.REJECTS_DUPLICATES_AT_CREATION,
                        CollectionFeature.SERIALIZABLE)
                .createTestSuite());
    }

    @SuppressWarnings("JdkObsolete") // Guava builds its suites on JUnit 3.
    private static Stream<DynamicTest> flatten(junit.framework.Test test) {
        return test instanceof TestSuite suite
                ? Collections.list(suite.tests()).stream().flatMap(MapSuiteTest::flatten)
                : Stream.of(DynamicTest.dynamicTest(test.toString(), ((TestCase) test)::runBare));
    }
}
