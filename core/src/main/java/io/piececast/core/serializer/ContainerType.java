package io.piececast.core.serializer;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/** The kinds of root that a flat value can have. Subclasses are excluded. */
enum ContainerType {
    /** A leaf by itself. */
    NONE(Void.class),
    ARRAY(Object[].class),
    LIST(ArrayList.class),
    SET(HashSet.class),
    LINKED_SET(LinkedHashSet.class),
    MAP(HashMap.class),
    LINKED_MAP(LinkedHashMap.class);

    static final List<ContainerType> ALL = List.of(values());
    static final float LOAD_FACTOR = 0.75f;

    final Class<?> type;

    ContainerType(Class<?> type) {
        this.type = type;
    }

    static Optional<ContainerType> of(Object root) {
        if (root instanceof Object[]) {
            return Optional.of(ARRAY);
        }
        return LeafTypes.isLeaf(root)
                ? Optional.of(NONE)
                : ALL.stream()
                        .filter(candidate -> candidate.type == root.getClass())
                        .findFirst();
    }

    /** Returns whether a non-empty root has the settings that {@link FlatReader} gives it. */
    boolean hasDefaultSettings(Object root) throws IOException {
        return switch (this) {
            case NONE, ARRAY, LIST -> true;
            case SET -> hasLoadFactorOf(new HashSet<>(), root);
            case LINKED_SET -> hasLoadFactorOf(new LinkedHashSet<>(), root);
            case MAP -> hasLoadFactorOf(new HashMap<>(), root);
            case LINKED_MAP -> hasLoadFactorOf(new LinkedHashMap<>(), root) && !isInAccessOrder(root);
        };
    }

    /** No method returns the load factor, but it has a fixed offset in the serialized form of each class. */
    private static boolean hasLoadFactorOf(Object defaultTable, Object table) throws IOException {
        int offset = Bytes.indexOf(serializeHeader(defaultTable), Ints.toByteArray(Float.floatToIntBits(LOAD_FACTOR)));
        return ByteBuffer.wrap(serializeHeader(table)).getFloat(offset) == LOAD_FACTOR;
    }

    /** Serializes a table up to its first element. */
    private static byte[] serializeHeader(Object table) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected Object replaceObject(Object next) {
                if (next != table) {
                    throw new CancellationException();
                }
                return next;
            }
        }) {
            out.writeObject(table);
        } catch (CancellationException _) {
            // Closing the stream has flushed it.
        }
        return bytes.toByteArray();
    }

    private static boolean isInAccessOrder(Object linkedMap) {
        @SuppressWarnings("unchecked")
        Map<Object, Object> probe = (Map<Object, Object>) ((LinkedHashMap<?, ?>) linkedMap).clone();
        probe.clear();
        Stream.of("first", "second", "first").forEach(key -> probe.put(key, key));
        return probe.keySet().iterator().next().equals("second");
    }
}
