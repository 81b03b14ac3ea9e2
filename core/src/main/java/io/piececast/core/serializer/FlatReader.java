package io.piececast.core.serializer;

import io.piececast.core.format.BulkInput;
import io.piececast.core.format.PrimitiveArrayType;
import io.piececast.spi.support.FilterChecker;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.StreamCorruptedException;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link FlatWriter} wrote after its format marker, and applies the filter as the JDK would. */
final class FlatReader {
    private final BulkInput in;
    private final ClassLoader loader;
    private final FilterChecker checker;
    private final List<@Nullable Object> handles = new ArrayList<>();
    private final List<RowReader> rows = new ArrayList<>();

    private boolean inRow;
    private int depth = 1;

    FlatReader(InputStream in, ClassLoader loader, @Nullable ObjectInputFilter filter) {
        this.loader = loader;
        this.in = new BulkInput(in);
        this.checker = new FilterChecker(filter, this.in);
    }

    @Nullable
    Object read() throws IOException, ClassNotFoundException {
        ContainerType container = getByIndex(ContainerType.ALL, in.readVarInt());
        Class<?> type = container == ContainerType.ARRAY
                ? Class.forName(String.valueOf(readLeaf(in.readVarInt())), false, loader)
                : container.type;
        int size = in.readVarInt();
        if (container == ContainerType.NONE) {
            return readElement();
        }
        checker.countReference();
        checker.checkClass(type, depth);
        int capacity = checker.checkSize(type, size, depth);
        depth++;
        return switch (container) {
            case LIST -> fill(new ArrayList<>(capacity), size);
            case SET -> fill(new HashSet<>(capacity), size);
            case LINKED_SET -> fill(new LinkedHashSet<>(capacity), size);
            case MAP -> fill(new HashMap<>(capacity), size);
            case LINKED_MAP -> fill(new LinkedHashMap<>(capacity), size);
            default -> fill((Object[]) Array.newInstance(type.getComponentType(), size));
        };
    }

    private Object fill(@Nullable Object[] array) throws IOException, ClassNotFoundException {
        for (int i = 0; i < array.length; i++) {
            array[i] = readElement();
        }
        return array;
    }

    private Object fill(Collection<@Nullable Object> collection, int size) throws IOException, ClassNotFoundException {
        for (int i = 0; i < size; i++) {
            collection.add(readElement());
        }
        return collection;
    }

    private Object fill(Map<@Nullable Object, @Nullable Object> map, int size)
            throws IOException, ClassNotFoundException {
        for (int i = 0; i < size; i++) {
            map.put(readElement(), readElement());
        }
        return map;
    }

    private @Nullable Object readElement() throws IOException, ClassNotFoundException {
        checker.countReference();
        int tag = in.requireBytes(1).get();
        if (tag == LeafTypes.BACK_REFERENCE) {
            checker.checkLimits(depth);
            Object repeated = getByIndex(handles, in.readVarInt());
            if (!inRow && repeated instanceof MissingEnum missing) {
                throw missing.cause();
            }
            return repeated;
        }
        if (tag != LeafTypes.NEW_HANDLE) {
            return readNewElement(tag);
        }
        // A row's handle precedes those of its fields.
        int index = handles.size();
        handles.add(null);
        Object element = readNewElement(in.requireBytes(1).get());
        handles.set(index, element);
        return element;
    }

    private @Nullable Object readNewElement(int tag) throws IOException, ClassNotFoundException {
        return tag == LeafTypes.ROW && !inRow ? readRow() : readLeaf(tag);
    }

    private @Nullable Object readRow() throws IOException, ClassNotFoundException {
        int index = in.readVarInt();
        if (index == rows.size()) {
            rows.add(new RowReader(in, loader, checker.createNestedFilter(depth)));
        }
        checker.checkLimits(depth);
        inRow = true;
        depth++;
        Object row = getByIndex(rows, index).read(this::readElement);
        depth--;
        inRow = false;
        return row;
    }

    private @Nullable Object readLeaf(int tag) throws IOException, ClassNotFoundException {
        return switch (tag) {
            case LeafTypes.NULL -> null;
            case LeafTypes.STRING -> in.readUtf8(in.readVarInt());
            case LeafTypes.UTF16_STRING -> new String((char[]) PrimitiveArrayType.CHARS.read(in.readVarInt(), in));
            case LeafTypes.INTEGER -> checkBox(in.requireBytes(Integer.BYTES).getInt());
            case LeafTypes.LONG -> checkBox(in.requireBytes(Long.BYTES).getLong());
            case LeafTypes.DOUBLE -> checkBox(in.requireBytes(Double.BYTES).getDouble());
            case LeafTypes.FLOAT -> checkBox(in.requireBytes(Float.BYTES).getFloat());
            case LeafTypes.SHORT -> checkBox(in.requireBytes(Short.BYTES).getShort());
            case LeafTypes.BYTE -> checkBox(in.requireBytes(Byte.BYTES).get());
            case LeafTypes.CHARACTER ->
                checkBox(in.requireBytes(Character.BYTES).getChar());
            case LeafTypes.BOOLEAN -> checkBox(in.requireBytes(1).get() != 0);
            case LeafTypes.ENUM -> readEnum();
            default -> readArray(getByIndex(PrimitiveArrayType.ALL, tag - LeafTypes.FIRST_ARRAY));
        };
    }

    private @Nullable Object readEnum() throws IOException, ClassNotFoundException {
        byte[] serialForm = in.readLengthPrefixed();
        try {
            return JavaSerializer.readWithJdk(
                    new ByteArrayInputStream(serialForm), loader, checker.createNestedFilter(depth));
        } catch (ClassNotFoundException e) {
            if (!inRow) {
                throw e;
            }
            return new MissingEnum(serialForm, e);
        }
    }

    private Object readArray(PrimitiveArrayType arrayType) throws IOException {
        int length = in.readVarInt();
        checker.checkSize(arrayType.type, length, depth);
        return arrayType.read(length, in);
    }

    /** Checked after its creation, since boxing runs no user code. */
    private Object checkBox(Object box) throws InvalidClassException {
        checker.checkClass(box.getClass(), depth);
        return box;
    }

    private static <T extends @Nullable Object> T getByIndex(List<T> choices, int index)
            throws StreamCorruptedException {
        if (index < 0 || index >= choices.size()) {
            throw new StreamCorruptedException("These bytes were not written by the java serializer: index " + index
                    + " is outside [0, " + choices.size() + ")");
        }
        return choices.get(index);
    }
}
