package io.piececast.spark.sql;

import java.nio.ByteBuffer;

/**
 * What tasks counted while they encoded rows. A keyed row is one whose key has no null field.
 *
 * @param minKey the least key, if keys are {@link KeyEncoding#LONG}
 * @param maxKey the greatest such key
 */
record RowStatistics(long rowCount, long nullKeyCount, long keyedRowBytes, long maxRowBytes, long minKey, long maxKey) {
    static final int BYTES = 6 * Long.BYTES;
    static final RowStatistics EMPTY = new RowStatistics(0, 0, 0, 0, Long.MAX_VALUE, Long.MIN_VALUE);

    static RowStatistics read(ByteBuffer in) {
        return new RowStatistics(in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getLong());
    }

    void write(ByteBuffer out) {
        out.putLong(rowCount).putLong(nullKeyCount).putLong(keyedRowBytes);
        out.putLong(maxRowBytes).putLong(minKey).putLong(maxKey);
    }

    long keyedRowCount() {
        return rowCount - nullKeyCount;
    }

    RowStatistics plus(RowStatistics other) {
        return new RowStatistics(
                rowCount + other.rowCount,
                nullKeyCount + other.nullKeyCount,
                keyedRowBytes + other.keyedRowBytes,
                Math.max(maxRowBytes, other.maxRowBytes),
                Math.min(minKey, other.minKey),
                Math.max(maxKey, other.maxKey));
    }
}
