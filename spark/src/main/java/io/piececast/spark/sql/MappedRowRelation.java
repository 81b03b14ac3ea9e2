package io.piececast.spark.sql;

import io.piececast.table.BroadcastTable;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.execution.joins.ValueRowWithKeyIndex;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** A mapped relation with any key but one long. Not thread-safe. */
public final class MappedRowRelation implements HashedRelation, TableBackedValue {
    private final RelationData data;
    private final HashedCursor cursor;

    MappedRowRelation(RelationData data) {
        this.data = data;
        this.cursor = (HashedCursor) data.openCursor();
    }

    @Override
    public @Nullable InternalRow getValue(InternalRow key) {
        return cursor.findRow((UnsafeRow) key);
    }

    @Override
    public @Nullable Iterator<InternalRow> get(InternalRow key) {
        return cursor.findRows((UnsafeRow) key);
    }

    /** Dynamic partition pruning reads the rows through this. */
    @Override
    public Iterator<ValueRowWithKeyIndex> valuesWithKeyIndex() {
        ValueRowWithKeyIndex result = new ValueRowWithKeyIndex();
        return ((HashedCursor) data.openCursor())
                .scanRows()
                .zipWithIndex()
                .flatMap(key -> key._1().map(row -> result.update((int) key._2(), row)));
    }

    @Override
    public boolean keyIsUnique() {
        return data.layout().hasUniqueKeys();
    }

    @Override
    public Iterator<InternalRow> keys() {
        return data.openCursor().scanKeys();
    }

    @Override
    public MappedRowRelation asReadOnlyCopy() {
        return new MappedRowRelation(data);
    }

    @Override
    public long estimatedSize() {
        return data.table().byteSize();
    }

    /** The broadcast owns the table. */
    @Override
    public void close() {}

    @Override
    public BroadcastTable<?, ?> getTable() {
        return data.table();
    }

    @Override
    public <T> Broadcast<T> wrap(Broadcast<BroadcastTable<?, ?>> tableBroadcast) {
        return data.wrap(tableBroadcast);
    }
}
