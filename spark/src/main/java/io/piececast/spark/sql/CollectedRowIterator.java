package io.piececast.spark.sql;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;

/** Yields the rows that stock Spark would have collected. {@link MappedRelationMode} takes their chunks in its place. */
final class CollectedRowIterator extends AbstractIterator<InternalRow> {
    final CollectedRows rows;
    final int fieldCount;

    private final Iterator<Chunk> chunks;
    private @Nullable Chunk chunk;
    private long remainingCount;

    CollectedRowIterator(CollectedRows rows, int fieldCount) {
        this.rows = rows;
        this.fieldCount = fieldCount;
        this.chunks = rows.readChunks().iterator();
        this.remainingCount = rows.getStatistics().rowCount();
    }

    @Override
    public boolean hasNext() {
        return remainingCount > 0;
    }

    @Override
    public InternalRow next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        remainingCount--;
        while (chunk == null || !chunk.next()) {
            chunk = requireNonNull(chunks.next());
        }
        UnsafeRow row = new UnsafeRow(fieldCount);
        row.pointTo(Arrays.copyOfRange(chunk.bytes, chunk.rowOffset, chunk.rowOffset + chunk.rowSize), chunk.rowSize);
        return row;
    }
}
