package io.piececast.spark.sql;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.piececast.table.raw.RawTableReader;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** Reads the pages of a {@link DenseLayout}. */
final class DenseCursor extends RowCursor {
    private static final long INDEX_PAGE_MASK = (1L << DenseLayout.INDEX_PAGE_BITS) - 1;

    private final long minKey;
    private final long maxKey;
    private final long[] indexPageOffsets;
    private final long[] rowPageOffsets;

    DenseCursor(RawTableReader reader, RelationLayout layout, DenseLayout dense) {
        super(reader, layout);
        this.minKey = dense.minKey();
        this.maxKey = dense.minKey() + (dense.keyRange() - 1);
        this.indexPageOffsets = new long[dense.getIndexPageCount()];
        this.rowPageOffsets = new long[dense.rowPageCount()];
        for (int page = 0; page < indexPageOffsets.length; page++) {
            indexPageOffsets[page] = getPageOffset(DenseLayout.getIndexPageKey(page));
        }
        for (int page = 0; page < rowPageOffsets.length; page++) {
            rowPageOffsets[page] = getPageOffset(page);
        }
    }

    @Override
    @Nullable
    UnsafeRow findRow(long key) {
        long reference = findReference(key);
        return reference == 0 ? null : readRow(reference);
    }

    @Override
    @Nullable
    Iterator<InternalRow> findRows(long key) {
        long reference = findReference(key);
        return reference == 0 ? null : new Rows(reference);
    }

    @Override
    Iterator<InternalRow> scanKeys() {
        return new Scan<>() {
            private long index;

            @Override
            @Nullable
            InternalRow computeNext() {
                while (index <= maxKey - minKey) {
                    long key = minKey + index++;
                    if (findReference(key) != 0) {
                        return new GenericInternalRow(new Object[] {key});
                    }
                }
                return null;
            }
        };
    }

    private long getPageOffset(long pageKey) {
        if (!reader.find(pageKey)) {
            throw new IllegalStateException("The relation's table lacks page " + pageKey);
        }
        return reader.valueOffset();
    }

    private long findReference(long key) {
        if (key < minKey || key > maxKey) {
            return 0;
        }
        long index = key - minKey;
        long pageOffset = indexPageOffsets[(int) (index >>> DenseLayout.INDEX_PAGE_BITS)];
        return image.get(JAVA_LONG_UNALIGNED, pageOffset + (index & INDEX_PAGE_MASK) * Long.BYTES);
    }

    private long getRecordOffset(long reference) {
        return rowPageOffsets[DenseLayout.getPage(reference)] + DenseLayout.getOffset(reference);
    }

    private UnsafeRow readRow(long reference) {
        return pointTo(getRecordOffset(reference) + Long.BYTES, DenseLayout.getRowSize(reference));
    }

    private final class Rows extends AbstractIterator<InternalRow> {
        private long reference;

        Rows(long reference) {
            this.reference = reference;
        }

        @Override
        public boolean hasNext() {
            return reference != 0;
        }

        @Override
        public InternalRow next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            UnsafeRow row = readRow(reference);
            reference = image.get(JAVA_LONG_UNALIGNED, getRecordOffset(reference));
            return row;
        }
    }
}
