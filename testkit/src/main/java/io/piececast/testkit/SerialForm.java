package io.piececast.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Primitives;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's serialized form of a graph, which shows every class, field and shared reference in it. What the JDK does not
 * specify is left out: the order and capacity of hash tables, and the identity of boxed primitives.
 */
final class SerialForm extends ObjectOutputStream {
    private static final Set<Class<?>> UNORDERED_TYPES =
            Set.of(HashMap.class, HashSet.class, Hashtable.class, ConcurrentHashMap.class, IdentityHashMap.class);

    private final ByteArrayOutputStream bytes;
    private final Set<String> classes = new TreeSet<>();
    private final Map<Object, Object> boxes = new HashMap<>();

    private SerialForm(ByteArrayOutputStream bytes) throws IOException {
        super(bytes);
        this.bytes = bytes;
        enableReplaceObject(true);
    }

    static SerialForm of(@Nullable Object graph) throws IOException {
        SerialForm form = new SerialForm(new ByteArrayOutputStream());
        form.writeObject(graph);
        form.flush();
        return form;
    }

    Set<String> classes() {
        return classes;
    }

    void assertSameAs(SerialForm expected, String name) {
        assertThat(classes).as("the classes in the copy of %s", name).isEqualTo(expected.classes);
        int offset = Arrays.mismatch(bytes.toByteArray(), expected.bytes.toByteArray());
        if (offset >= 0) {
            throw new AssertionError("The copy of " + name + " differs from the JDK's in a field or a shared reference."
                    + " Near byte " + offset + " its serialized form reads\n  " + formatExcerpt(offset)
                    + "\nand the JDK's reads\n  "
                    + expected.formatExcerpt(offset));
        }
    }

    private String formatExcerpt(int offset) {
        String text = bytes.toString(StandardCharsets.ISO_8859_1);
        return Pattern.compile("[^ -~]")
                .matcher(text.substring(Math.max(0, offset - 60), Math.min(text.length(), offset + 20)))
                .replaceAll(match -> "<" + (int) match.group().charAt(0) + ">");
    }

    @Override
    protected Object replaceObject(Object value) {
        Class<?> type = value.getClass();
        classes.add(type.getName());
        if (Primitives.isWrapperType(type)) {
            return boxes.computeIfAbsent(value, box -> box);
        }
        if (!UNORDERED_TYPES.contains(type)) {
            return value;
        }
        Stream<List<?>> rows = value instanceof Map<?, ?> map
                ? map.entrySet().stream().map(entry -> Arrays.asList(entry.getKey(), entry.getValue()))
                : ((Set<?>) value).stream().map(Collections::singletonList);
        Stream<?> cells = rows.sorted(Comparator.comparing(row -> String.valueOf(row.get(0))))
                .flatMap(List::stream);
        return Stream.concat(Stream.of(type.getName()), cells).toArray();
    }
}
