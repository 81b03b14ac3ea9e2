package io.piececast.spark.sql;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.apache.spark.unsafe.Platform;

/**
 * A row's size, written after the row: in words in one byte, or else in an int and the byte 255. A key's rows can then be
 * read from the last to the first, which is the order of Spark's relations.
 */
final class RowSuffix {
    static final int MAX_BYTES = Integer.BYTES + 1;

    private static final int ESCAPE = 255;

    private RowSuffix() {}

    static int getLength(int rowSize) {
        return rowSize % Long.BYTES == 0 && rowSize < ESCAPE * Long.BYTES ? 1 : MAX_BYTES;
    }

    static void write(byte[] target, int offset, int rowSize) {
        if (getLength(rowSize) == 1) {
            target[offset] = (byte) (rowSize / Long.BYTES);
        } else {
            target[offset + Integer.BYTES] = (byte) ESCAPE;
            Platform.putInt(target, (long) Platform.BYTE_ARRAY_OFFSET + offset, rowSize);
        }
    }

    /** Returns the size of the row whose suffix ends at {@code end}. */
    static int read(MemorySegment source, long end) {
        int last = source.get(JAVA_BYTE, end - 1) & 0xff;
        return last == ESCAPE ? source.get(JAVA_INT_UNALIGNED, end - MAX_BYTES) : last * Long.BYTES;
    }
}
