package io.piececast.spark;

import io.piececast.spark.sql.DataFrameTables;
import io.piececast.table.BroadcastTable;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Builds tables from Spark's data. Thread-safe. */
public final class SparkTables {
    private SparkTables() {}

    /**
     * Runs a DataFrame, and returns its rows by key. Its tasks encode the rows, and the driver streams them to a file.
     * Pass the table to {@code sc.broadcast} or to a feed; a lookup decodes one {@link Row}, with the DataFrame's schema.
     * Call it on the driver of a context that has the plugin.
     *
     * <p>With one key column, a key is that column's value as {@link Row#get} returns it. With several it is a {@link
     * Row}, a {@link List} or a Scala tuple of their values. The table keeps no reference to the DataFrame, and {@link
     * BroadcastTable#release} frees it.
     *
     * @param keyColumns names of top-level columns, whose types have no map, variant or collation
     * @throws IllegalArgumentException if a key column is missing, ambiguous or of such a type, or if a key has a null
     *     column or occurs twice
     * @throws io.piececast.StoreFullException if the driver's local directory is full
     */
    public static BroadcastTable<Object, Row> fromDataFrame(Dataset<?> dataFrame, String... keyColumns) {
        // Throws unless the plugin runs, without which the table would ignore the job's I/O encryption.
        var _ = SparkBroadcastService.current();
        return DataFrameTables.build(dataFrame, List.of(keyColumns));
    }
}
