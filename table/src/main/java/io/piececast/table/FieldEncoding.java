package io.piececast.table;

import java.lang.foreign.MemorySegment;

/**
 * How a key, a value, a component or an element is framed. A fixed-width field has no prefix. Any other is prefixed with
 * its length plus one in a byte, or with the byte 255 and its length in four bytes.
 */
record FieldEncoding(int width) {
    static final FieldEncoding VARIABLE = new FieldEncoding(-1);

    /** The length of a null component or element, and of the value of a key that is removed. */
    static final int ABSENT = -1;

    static final int MAX_PREFIX_BYTES = 5;
    private static final int ESCAPE = 255;

    boolean isFixed() {
        return width >= 0;
    }

    /** Returns the length of the data in the field at {@code offset}. */
    int length(MemorySegment bytes, long offset) {
        if (width >= 0) {
            return width;
        }
        int first = Segments.getByte(bytes, offset) & 0xff;
        return first < ESCAPE ? first - 1 : Segments.getInt(bytes, offset + 1);
    }

    /** Returns the size of the prefix for data of this length. */
    int prefixSize(int length) {
        return width >= 0 ? 0 : length < ESCAPE - 1 ? 1 : MAX_PREFIX_BYTES;
    }

    /** Returns the size of the whole field. */
    int size(int length) {
        return prefixSize(length) + Math.max(0, length);
    }

    void putPrefix(ByteSink out, int length) {
        int prefixSize = prefixSize(length);
        if (prefixSize == 1) {
            out.putByte(length + 1);
        } else if (prefixSize > 1) {
            out.putByte(ESCAPE);
            out.putInt(length);
        }
    }

    /** Writes a whole field. Its length is known only afterwards, so long data is moved to make room for the prefix. */
    <T> void put(ByteSink out, DataType<T> type, T value) {
        if (width >= 0) {
            type.write(value, out);
            return;
        }
        int start = out.reserve(1);
        type.write(value, out);
        int length = out.length - start - 1;
        if (prefixSize(length) > 1) {
            out.reserve(MAX_PREFIX_BYTES - 1);
            System.arraycopy(out.bytes, start + 1, out.bytes, start + MAX_PREFIX_BYTES, length);
        }
        int end = out.length;
        out.length = start;
        putPrefix(out, length);
        out.length = end;
    }
}
