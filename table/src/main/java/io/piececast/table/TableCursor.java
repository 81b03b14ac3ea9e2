package io.piececast.table;

import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastException;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table's values in place: one field of a record, a number, or a comparison, without decoding the rest. Seeks,
 * comparisons and reads of primitives allocate nothing for strings, enums, primitives, {@code UUID} and {@code byte[]}.
 * Not thread-safe: each thread creates its own, and reuses it.
 *
 * <pre>{@code
 * TableCursor<String, Customer> cursor = customers.cursor();
 * if (cursor.seek(id) && cursor.fieldEquals("address.country", "NO")) {
 *     total += cursor.getDouble("balance");
 * }
 * }</pre>
 *
 * <p>A field is a record component's name, or several joined by dots. A field inside a null record is null. Every read
 * throws {@link IllegalStateException} if the cursor is at no value, {@link IllegalArgumentException} if there is no such
 * field, and {@link BroadcastException} once the table is freed. A read of a primitive throws {@link ClassCastException}
 * for another type, and {@link NullPointerException} for a null.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values, or of the rows of a {@link BroadcastMultiTable}
 */
public final class TableCursor<K, V> {
    private static final MemorySegment ZEROS = MemorySegment.ofArray(new long[1]);

    private final TableHandle handle;
    private final LayeredEntries layers;
    private final DataType<?> keyType;
    private final @Nullable Scalar keyScalar;
    private final DataType<Object> valueType;
    private final boolean hasRows;
    private final ByteSink scratch = ByteSink.forLookups();
    private final Map<String, FieldPath> paths = new HashMap<>();

    private Layer layer;
    private long valueOffset;
    private int valueLength = FieldEncoding.ABSENT;
    /** The end of the key's rows. */
    private long rowsEnd;

    // What the last call of select() selected.
    private DataType<Object> fieldType;
    private MemorySegment fieldBytes = ZEROS;
    private long fieldOffset;
    private int fieldLength;

    private TableCursor(BroadcastTable<K, ?> table, DataType<Object> valueType, boolean hasRows) {
        this.handle = table.handle();
        this.layers = table.layers();
        this.keyType = table.schema().key();
        this.keyScalar = ScalarType.findScalar(keyType);
        this.valueType = valueType.unwrap();
        this.hasRows = hasRows;
        this.layer = layers.base();
        this.fieldType = this.valueType;
    }

    @SuppressWarnings("unchecked") // It is given only what its cast() accepts.
    static <K, V> TableCursor<K, V> overValues(BroadcastTable<K, V> table) {
        return new TableCursor<>(table, (DataType<Object>) table.schema().value(), false);
    }

    static <K, V> TableCursor<K, V> overRows(BroadcastTable<K, List<V>> table) {
        DataType<?> listType = table.schema().value();
        // A table that has no entries may have a placeholder for its type.
        DataType<Object> rowType = listType instanceof SequenceType list ? list.element : new ScalarType(Scalar.LONG);
        return new TableCursor<>(table, rowType, true);
    }

    /** Moves to the key's value or first row, and returns false if the key is absent. */
    public boolean seek(@Nullable K key) {
        handle.checkOpen();
        try {
            return moveTo(
                    keyType.tryWrite(key, scratch) ? layers.find(scratch.bytes, 0, scratch.length) : Address.NONE);
        } catch (IllegalStateException e) {
            throw handle.translate(e);
        } finally {
            Reference.reachabilityFence(handle);
        }
    }

    /** As {@link #seek(Object)}, for an integral key that is not boxed. */
    public boolean seek(long key) {
        handle.checkOpen();
        try {
            return moveTo(ScalarType.isInRange(keyScalar, key) ? layers.find(key) : Address.NONE);
        } catch (IllegalStateException e) {
            throw handle.translate(e);
        } finally {
            Reference.reachabilityFence(handle);
        }
    }

    /** As {@link #seek(Object)}, for a {@code byte[]} key that is a part of an array. The array is not retained. */
    public boolean seek(byte[] array, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, array.length);
        handle.checkOpen();
        try {
            return moveTo(keyType.javaClass == byte[].class ? layers.find(array, offset, length) : Address.NONE);
        } catch (IllegalStateException e) {
            throw handle.translate(e);
        } finally {
            Reference.reachabilityFence(handle);
        }
    }

    /** Moves to the key's next row in a {@link BroadcastMultiTable}, and returns false if there is none. */
    public boolean next() {
        handle.checkOpen();
        try {
            return moveToRow(valueLength == FieldEncoding.ABSENT ? rowsEnd : valueOffset + valueLength);
        } catch (IllegalStateException e) {
            throw handle.translate(e);
        } finally {
            Reference.reachabilityFence(handle);
        }
    }

    /** Decodes the whole value. */
    @SuppressWarnings("unchecked") // The type is that of the values.
    public V get() {
        return (V) requireNonNull(readObject(null));
    }

    /** Decodes one field. */
    public @Nullable Object get(String field) {
        return readObject(requireNonNull(field));
    }

    /** Returns a value that is a {@code long}, {@code int}, {@code short}, {@code char} or {@code byte}. */
    public long getLong() {
        return readLong(null);
    }

    /** As {@link #getLong()}, for a field. */
    public long getLong(String field) {
        return readLong(requireNonNull(field));
    }

    /** Returns a value that is a {@code double} or {@code float}. */
    public double getDouble() {
        return readDouble(null);
    }

    /** As {@link #getDouble()}, for a field. */
    public double getDouble(String field) {
        return readDouble(requireNonNull(field));
    }

    /** Returns a field that is a {@code boolean}. */
    public boolean getBoolean(String field) {
        try {
            selectNonNull(requireNonNull(field));
            return ScalarType.readBoolean(fieldType, fieldBytes, fieldOffset);
        } catch (IllegalStateException e) {
            throw handle.translate(e);
        } finally {
            Reference.reachabilityFence(handle);
        }
    }

    /** Returns whether a field is null. */
    public boolean isNull(String field) {
        return fieldEquals(field, null);
    }

    /** Returns whether the value equals {@code expected}, with arrays compared by content. */
    public boolean valueEquals(@Nullable Object expected) {
        return compare(null, expected);
    }

    /** As {@link #valueEquals}, for a field. */
    public boolean fieldEquals(String field, @Nullable Object expected) {
        return compare(requireNonNull(field), expected);
    }

    /**
     * Returns the read-only memory that holds the value, from {@link #valueOffset()} for {@link #valueLength()} bytes. A
     * {@code byte[]} and a codec's bytes are stored as they are, and a well-formed string as UTF-8. The segment is
     * <b>borrowed</b>: keep this cursor or its table reachable while you read it. Once the table is freed, access to it
     * throws {@link IllegalStateException}.
     */
    public MemorySegment segment() {
        requireValue();
        return layer.readOnlyImage;
    }

    /** Returns the offset of the value in {@link #segment()}. */
    public long valueOffset() {
        requireValue();
        return valueOffset;
    }

    /** Returns the number of bytes of the value in {@link #segment()}. */
    public int valueLength() {
        requireValue();
        return valueLength;
    }

    private boolean moveTo(long address) {
        if (address == Address.NONE) {
            return moveToRow(rowsEnd);
        }
        Layer found = layers.layerOf(address);
        // A store of a reference costs a write barrier.
        if (layer != found) {
            layer = found;
        }
        long field = layers.findValueField(address);
        valueLength = found.getValueLength(field);
        valueOffset = found.getValueOffset(field, valueLength);
        rowsEnd = valueOffset + valueLength;
        return !hasRows || moveToRow(valueOffset);
    }

    private boolean moveToRow(long offset) {
        if (offset >= rowsEnd) {
            valueLength = FieldEncoding.ABSENT;
            return false;
        }
        valueLength = FieldEncoding.VARIABLE.length(layer.image, offset);
        valueOffset = offset + FieldEncoding.VARIABLE.prefixSize(valueLength);
        return true;
    }

    private @Nullable Object readObject(@Nullable String field) {
        try {
            return select(field) ? fieldType.read(fieldBytes, fieldOffset, fieldLength) : null;
        } catch (IllegalStateException e) {
            throw handle.translate(e);
        } finally {
            Reference.reachabilityFence(handle);
        }
    }

    private long readLong(@Nullable String field) {
        try {
            selectNonNull(field);
            return ScalarType.readLong(fieldType, fieldBytes, fieldOffset);
        } catch (IllegalStateException e) {
            throw handle.translate(e);
        } finally {
            Reference.reachabilityFence(handle);
        }
    }

    private double readDouble(@Nullable String field) {
        try {
            selectNonNull(field);
            return ScalarType.readDouble(fieldType, fieldBytes, fieldOffset);
        } catch (IllegalStateException e) {
            throw handle.translate(e);
        } finally {
            Reference.reachabilityFence(handle);
        }
    }

    private boolean compare(@Nullable String field, @Nullable Object expected) {
        try {
            boolean isPresent = select(field);
            if (!isPresent || expected == null) {
                return !isPresent && expected == null;
            }
            if (!fieldType.isCanonical()) {
                return fieldType.contentEquals(fieldType.read(fieldBytes, fieldOffset, fieldLength), expected);
            }
            return fieldType.tryWrite(expected, scratch)
                    && scratch.length == fieldLength
                    && Segments.matches(fieldBytes, fieldOffset, scratch.bytes, 0, fieldLength);
        } catch (IllegalStateException e) {
            throw handle.translate(e);
        } finally {
            Reference.reachabilityFence(handle);
        }
    }

    private void selectNonNull(@Nullable String field) {
        if (!select(field)) {
            throw new NullPointerException("The field '" + field + "' is null. Check isNull() first.");
        }
    }

    /** Selects a field, or the whole value for null, and returns false if it is null. */
    private boolean select(@Nullable String field) {
        requireValue();
        fieldBytes = layer.image;
        fieldOffset = valueOffset;
        fieldLength = valueLength;
        if (field == null) {
            fieldType = valueType;
            return true;
        }
        FieldPath path = paths.get(field);
        if (path == null) {
            path = FieldPath.resolve(valueType, field);
            paths.put(field, path);
        }
        fieldType = path.type;
        for (MemberEncoding[] step : path.steps) {
            for (int i = 0; i < step.length - 1; i++) {
                fieldOffset += step[i].size(step[i].length(fieldBytes, fieldOffset));
            }
            MemberEncoding member = step[step.length - 1];
            fieldLength = member.length(fieldBytes, fieldOffset);
            if (fieldLength == FieldEncoding.ABSENT) {
                return false;
            }
            fieldOffset += member.prefixSize(fieldLength);
        }
        if (path.isStored) {
            return true;
        }
        fieldBytes = ZEROS;
        fieldOffset = 0;
        fieldLength = fieldType.encoding.width();
        return path.defaultsToZero;
    }

    private void requireValue() {
        handle.checkOpen();
        if (valueLength == FieldEncoding.ABSENT) {
            throw new IllegalStateException(
                    "The cursor is at no value. Read only after seek() or next() returns true.");
        }
    }
}
