package io.piececast.spark.sql;

import io.piececast.table.raw.RawTableReader;
import java.lang.foreign.MemorySegment;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Finds a key's rows in a relation's table. As in Spark's relations, a key's last row comes first, and every result is
 * the same {@link UnsafeRow}, which points into the relation. A miss is null. Not thread-safe.
 */
abstract sealed class RowCursor permits HashedCursor, DenseCursor {
    final RawTableReader reader;
    final MemorySegment image;

    private final UnsafeRow row;
    private final @Nullable Object base;
    private final long baseOffset;

    RowCursor(RawTableReader reader, RelationLayout layout) {
        this.reader = reader;
        this.image = reader.image();
        this.row = new UnsafeRow(layout.fieldCount());
        // A small table is on the heap.
        this.base = image.isNative() ? null : (long[]) image.heapBase().orElseThrow();
        this.baseOffset = image.address() + (base == null ? 0 : Platform.LONG_ARRAY_OFFSET);
    }

    abstract @Nullable UnsafeRow findRow(long key);

    abstract @Nullable Iterator<InternalRow> findRows(long key);

    /** Returns each key once. It may be called once. */
    abstract Iterator<InternalRow> scanKeys();

    final UnsafeRow pointTo(long offset, int size) {
        row.pointTo(base, baseOffset + offset, size);
        return row;
    }

    /** An iterator over what {@link #computeNext} returns before its first null. */
    abstract static class Scan<T> extends AbstractIterator<T> {
        private @Nullable T pending;

        abstract @Nullable T computeNext();

        @Override
        public final boolean hasNext() {
            if (pending == null) {
                pending = computeNext();
            }
            return pending != null;
        }

        @Override
        public final T next() {
            T result = hasNext() ? pending : null;
            if (result == null) {
                throw new NoSuchElementException();
            }
            pending = null;
            return result;
        }
    }
}
