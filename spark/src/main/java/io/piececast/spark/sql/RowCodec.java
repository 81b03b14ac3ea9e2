package io.piececast.spark.sql;

import io.piececast.table.ValueCodec;
import org.apache.spark.sql.Row;

/** Stores a {@link Row} as the bytes of Spark's {@code UnsafeRow}. */
record RowCodec(RowConverter converter) implements ValueCodec<Row> {
    @Override
    public byte[] encode(Row row) {
        return converter.toUnsafe(row).getBytes().clone();
    }

    @Override
    public Row decode(byte[] bytes) {
        return converter.toExternal(bytes);
    }
}
