package io.piececast.spark.sql;

import io.piececast.table.BroadcastTable;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.joins.LongHashedRelation;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/**
 * A mapped relation with one long key. It extends Spark's class and uses none of its state, since dynamic partition
 * pruning unpacks composite keys only for instances of that class. Not thread-safe.
 */
@SuppressWarnings({"serial", "ExternalizableWithoutPublicNoArgConstructor"}) // Only its table is sent.
public final class MappedLongRelation extends LongHashedRelation implements TableBackedValue {
    private final RelationData data;
    private final RowCursor cursor;

    MappedLongRelation(RelationData data) {
        this.data = data;
        this.cursor = data.openCursor();
    }

    @Override
    public @Nullable InternalRow getValue(long key) {
        return cursor.findRow(key);
    }

    @Override
    public @Nullable Iterator<InternalRow> get(long key) {
        return cursor.findRows(key);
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
    public MappedLongRelation asReadOnlyCopy() {
        return new MappedLongRelation(data);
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
