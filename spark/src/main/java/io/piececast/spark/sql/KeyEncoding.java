package io.piececast.spark.sql;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.Platform;

/**
 * The part of a key's {@link UnsafeRow} that a table stores. For keys with no null field, two parts are equal exactly if
 * the rows' bytes are, which is how Spark's relations compare keys.
 */
enum KeyEncoding {
    /** The only field, of 8 bytes. */
    LONG,
    /** The content of the only field, a string or a binary. */
    BYTES,
    /** All that follows the null bits. */
    FIELDS;

    private static final int SINGLE_FIELD_HEADER_BYTES = 2 * Long.BYTES;

    static KeyEncoding forJoin(List<DataType> types) {
        return switch (types.size() == 1 ? types.getFirst() : null) {
            case LongType _ -> LONG;
            case StringType _, BinaryType _ -> BYTES;
            case null, default -> FIELDS;
        };
    }

    /** Returns the array behind a row that a projection returned. */
    static byte[] getArray(UnsafeRow key) {
        return (byte[]) key.getBaseObject();
    }

    /** Returns the part's offset in {@link #getArray}. */
    int getOffset(UnsafeRow key) {
        int start = (int) (key.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
        return start + (this == BYTES ? (int) (key.getLong(0) >> Integer.SIZE) : getNullBitsBytes(key.numFields()));
    }

    int getLength(UnsafeRow key) {
        return this == BYTES ? (int) key.getLong(0) : key.getSizeInBytes() - getNullBitsBytes(key.numFields());
    }

    /** Returns the row that has this part. */
    UnsafeRow decode(byte[] part, int fieldCount) {
        int offset = this == BYTES ? SINGLE_FIELD_HEADER_BYTES : getNullBitsBytes(fieldCount);
        byte[] bytes = new byte[offset + Math.ceilDiv(part.length, Long.BYTES) * Long.BYTES];
        System.arraycopy(part, 0, bytes, offset, part.length);
        UnsafeRow key = new UnsafeRow(fieldCount);
        key.pointTo(bytes, bytes.length);
        if (this == BYTES) {
            key.setLong(0, (long) offset << Integer.SIZE | part.length);
        }
        return key;
    }

    private static int getNullBitsBytes(int fieldCount) {
        return UnsafeRow.calculateBitSetWidthInBytes(fieldCount);
    }
}
