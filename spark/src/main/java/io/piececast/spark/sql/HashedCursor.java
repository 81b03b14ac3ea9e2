package io.piececast.spark.sql;

import io.piececast.table.raw.RawTableReader;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** Reads a table in which a key's value is its rows, each followed by its {@link RowSuffix}. */
final class HashedCursor extends RowCursor {
    private final KeyEncoding keyEncoding;
    private final int keyFieldCount;

    HashedCursor(RawTableReader reader, RelationLayout layout) {
        super(reader, layout);
        this.keyEncoding = layout.keyEncoding();
        this.keyFieldCount = layout.keyFieldCount();
    }

    @Override
    @Nullable
    UnsafeRow findRow(long key) {
        return reader.find(key) ? readLastRow() : null;
    }

    @Nullable
    UnsafeRow findRow(UnsafeRow key) {
        return find(key) ? readLastRow() : null;
    }

    @Override
    @Nullable
    Iterator<InternalRow> findRows(long key) {
        return reader.find(key) ? new Rows() : null;
    }

    @Nullable
    Iterator<InternalRow> findRows(UnsafeRow key) {
        return find(key) ? new Rows() : null;
    }

    @Override
    Iterator<InternalRow> scanKeys() {
        return new Scan<>() {
            @Override
            @Nullable
            InternalRow computeNext() {
                return reader.next() ? keyEncoding.decode(reader.copyKey(), keyFieldCount) : null;
            }
        };
    }

    /** Returns the rows of each key. It may be called once, in place of {@link #scanKeys}. */
    Iterator<Iterator<InternalRow>> scanRows() {
        return new Scan<>() {
            @Override
            @Nullable
            Iterator<InternalRow> computeNext() {
                return reader.next() ? new Rows() : null;
            }
        };
    }

    private boolean find(UnsafeRow key) {
        return !key.anyNull()
                && reader.find(KeyEncoding.getArray(key), keyEncoding.getOffset(key), keyEncoding.getLength(key));
    }

    private UnsafeRow readLastRow() {
        return readRowBefore(reader.valueOffset() + reader.valueLength());
    }

    private UnsafeRow readRowBefore(long end) {
        int size = RowSuffix.read(image, end);
        return pointTo(end - RowSuffix.getLength(size) - size, size);
    }

    private final class Rows extends AbstractIterator<InternalRow> {
        private final long start = reader.valueOffset();
        private long end = start + reader.valueLength();

        @Override
        public boolean hasNext() {
            return end > start;
        }

        @Override
        public InternalRow next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            UnsafeRow row = readRowBefore(end);
            end -= row.getSizeInBytes() + RowSuffix.getLength(row.getSizeInBytes());
            return row;
        }
    }
}
