package io.piececast.spark.sql;

import io.piececast.table.BroadcastTable;
import org.apache.spark.broadcast.Broadcast;

/** A value that is broadcast as a table, and made again from that table where it is read. */
public interface TableBackedValue {
    /** Returns the table to broadcast. */
    BroadcastTable<?, ?> getTable();

    /** Returns this value's broadcast, which has the id and the lifetime of the table's. */
    <T> Broadcast<T> wrap(Broadcast<BroadcastTable<?, ?>> tableBroadcast);
}
