package io.piececast.spark.sql;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import com.google.common.primitives.Longs;
import io.piececast.table.raw.RawTableWriter;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.apache.spark.unsafe.Platform;

/** Writes the pages of a {@link DenseLayout}. */
final class DenseWriter {
    private static final int PAGE_BYTES = 1 << DenseLayout.OFFSET_BITS;

    private final RawTableWriter<?> table;
    private final long minKey;
    private final long keyRange;
    private final MemorySegment index;
    private byte[] page = new byte[PAGE_BYTES];
    private int pageLength;
    private int pageCount;
    private boolean hasUniqueKeys = true;

    DenseWriter(RawTableWriter<?> table, RowStatistics statistics) throws IOException {
        this.table = table;
        this.minKey = statistics.minKey();
        this.keyRange = statistics.maxKey() - minKey + 1;
        this.index = table.allocateScratch(keyRange * Long.BYTES);
    }

    void addRows(Chunk chunk) throws IOException {
        while (chunk.next()) {
            if (chunk.keyLength != Chunk.NULL_KEY) {
                addRow(chunk);
            }
        }
    }

    boolean hasUniqueKeys() {
        return hasUniqueKeys;
    }

    DenseLayout finish() throws IOException {
        flushRows();
        DenseLayout layout = new DenseLayout(minKey, keyRange, pageCount);
        long indexPageBytes = (long) Long.BYTES << DenseLayout.INDEX_PAGE_BITS;
        for (int number = 0; number < layout.getIndexPageCount(); number++) {
            int length = (int) Math.min(indexPageBytes, index.byteSize() - number * indexPageBytes);
            MemorySegment.copy(index, JAVA_BYTE, number * indexPageBytes, page, 0, length);
            addPage(DenseLayout.getIndexPageKey(number), length);
        }
        return layout;
    }

    private void addRow(Chunk chunk) throws IOException {
        int recordSize = Long.BYTES + chunk.rowSize;
        if (pageLength + recordSize > PAGE_BYTES) {
            flushRows();
            page = recordSize > page.length ? Arrays.copyOf(page, recordSize) : page;
        }
        long slot = (chunk.getLongKey() - minKey) * Long.BYTES;
        long previous = index.get(JAVA_LONG_UNALIGNED, slot);
        hasUniqueKeys &= previous == 0;
        index.set(JAVA_LONG_UNALIGNED, slot, DenseLayout.createReference(pageCount, pageLength, chunk.rowSize));
        Platform.putLong(page, (long) Platform.BYTE_ARRAY_OFFSET + pageLength, previous);
        System.arraycopy(chunk.bytes, chunk.rowOffset, page, pageLength + Long.BYTES, chunk.rowSize);
        pageLength += recordSize;
    }

    private void flushRows() throws IOException {
        if (pageLength > 0) {
            addPage(pageCount++, pageLength);
            pageLength = 0;
        }
    }

    private void addPage(long key, int length) throws IOException {
        table.add(Longs.toByteArray(Long.reverseBytes(key)), 0, Long.BYTES, page, 0, length);
    }
}
