package io.piececast.spark.sql;

import io.piececast.table.BroadcastTable;
import io.piececast.table.RawTables;
import io.piececast.table.raw.RawTableReader;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.util.TaskCompletionListener;

/** The content of a mapped relation, which all of its read-only copies share. Thread-safe. */
record RelationData(BroadcastTable<?, ?> table, RelationLayout layout) {
    HashedRelation createRelation() {
        return layout.keyEncoding() == KeyEncoding.LONG ? new MappedLongRelation(this) : new MappedRowRelation(this);
    }

    /** {@code T} is {@link HashedRelation}, or a supertype. */
    @SuppressWarnings("unchecked")
    <T> Broadcast<T> wrap(Broadcast<BroadcastTable<?, ?>> tableBroadcast) {
        return (Broadcast<T>) new RelationBroadcast(tableBroadcast, layout);
    }

    /**
     * Returns a cursor for the current thread. Its rows are raw addresses, so the table stays mapped until the current
     * task ends, or on the driver until the cursor is unreachable.
     */
    RowCursor openCursor() {
        RawTableReader reader = RawTables.openReader(table);
        TaskContext task = TaskContext.get();
        if (task != null) {
            task.addTaskCompletionListener((TaskCompletionListener) _ -> reader.close());
        }
        DenseLayout dense = layout.dense();
        return dense == null ? new HashedCursor(reader, layout) : new DenseCursor(reader, layout, dense);
    }
}
