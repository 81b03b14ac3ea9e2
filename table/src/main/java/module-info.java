/** A key-value table that is read in place, and the {@code table} format. */
module io.piececast.table {
    requires transitive io.piececast;
    requires com.dynatrace.hash4j;
    requires jdk.management;

    exports io.piececast.table;
    exports io.piececast.table.raw;

    provides io.piececast.spi.FormatProvider with
            io.piececast.table.TableFormatProvider,
            io.piececast.table.ChangesFormatProvider;
}
