package io.piececast.table;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a record's component or a collection's element is framed. A length prefix can mark a null. A fixed-width member
 * that may be null starts with a flag byte instead, and keeps its width, so that its record does too.
 */
record MemberEncoding(FieldEncoding field, boolean hasNullFlag) {
    static final MemberEncoding PREFIXED = new MemberEncoding(FieldEncoding.VARIABLE, false);

    /** A record has a fixed width if all its components do. */
    static FieldEncoding getRecordEncoding(List<MemberEncoding> components) {
        int width = 0;
        for (MemberEncoding component : components) {
            if (!component.field.isFixed()) {
                return FieldEncoding.VARIABLE;
            }
            width += component.size(component.field.width());
        }
        return new FieldEncoding(width);
    }

    boolean isNullable() {
        return hasNullFlag || !field.isFixed();
    }

    /** Returns the length of the data in the member at {@code offset}, or {@link FieldEncoding#ABSENT} for a null. */
    int length(MemorySegment bytes, long offset) {
        return hasNullFlag && Segments.getByte(bytes, offset) == 0 ? FieldEncoding.ABSENT : field.length(bytes, offset);
    }

    int prefixSize(int length) {
        return hasNullFlag ? 1 : field.prefixSize(length);
    }

    /** Returns the size of the whole member. */
    int size(int length) {
        return hasNullFlag ? 1 + field.width() : field.size(length);
    }

    <T> @Nullable T read(DataType<T> type, MemorySegment bytes, long offset, int length) {
        return length == FieldEncoding.ABSENT ? null : type.read(bytes, offset + prefixSize(length), length);
    }

    <T> void write(DataType<T> type, @Nullable Object value, ByteSink out) {
        if (value != null) {
            if (hasNullFlag) {
                out.putByte(1);
            }
            field.put(out, type, type.requireInstance(value));
        } else if (isNullable()) {
            out.putZeros(size(FieldEncoding.ABSENT));
        } else {
            throw new IllegalArgumentException("it is null, and the table stores a primitive");
        }
    }
}
