package io.piececast.spark.sql;

import java.io.Serializable;

/**
 * A relation whose long keys fill much of their range, as surrogate keys do. Hashing would scatter them, and lose to
 * Spark's array when the probes are clustered. So the table's entries are pages: those with keys from 0 up hold the rows
 * in their order, and those from -1 down hold an array with a reference to each key's last row.
 *
 * <p>A reference is the row's page plus one, its offset there and its size; 0 is none. Before each row is the reference
 * to its key's previous row.
 */
record DenseLayout(long minKey, long keyRange, int rowPageCount) implements Serializable {
    static final int OFFSET_BITS = 20;
    static final int INDEX_PAGE_BITS = 17;

    private static final int SIZE_BITS = 26;
    private static final long MAX_ROW_AREA_BYTES = 64L << 30;
    private static final int MAX_RANGE_PER_ROW = 4;

    static boolean suits(RowStatistics rows) {
        long span = rows.maxKey() - rows.minKey();
        return span >= 0
                && span < MAX_RANGE_PER_ROW * rows.keyedRowCount()
                && rows.maxRowBytes() < 1 << SIZE_BITS
                && rows.keyedRowBytes() < MAX_ROW_AREA_BYTES;
    }

    static long createReference(int page, int offset, int rowSize) {
        return ((page + 1L) << OFFSET_BITS | offset) << SIZE_BITS | rowSize;
    }

    static int getPage(long reference) {
        return (int) (reference >>> (OFFSET_BITS + SIZE_BITS)) - 1;
    }

    static int getOffset(long reference) {
        return (int) (reference >>> SIZE_BITS) & ((1 << OFFSET_BITS) - 1);
    }

    static int getRowSize(long reference) {
        return (int) reference & ((1 << SIZE_BITS) - 1);
    }

    static long getIndexPageKey(int page) {
        return -1L - page;
    }

    int getIndexPageCount() {
        return (int) Math.ceilDiv(keyRange, 1L << INDEX_PAGE_BITS);
    }
}
