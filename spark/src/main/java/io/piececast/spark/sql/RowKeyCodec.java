package io.piececast.spark.sql;

import io.piececast.table.KeyCodec;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Product;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Stores the value of one key column, or the values of several, as {@link KeyEncoding#FIELDS}. It throws {@link
 * IllegalArgumentException} or {@link ClassCastException} for a key that no row can have, which a table takes for a miss.
 */
record RowKeyCodec(RowConverter converter) implements KeyCodec<Object> {
    @Override
    public byte[] encode(Object key) {
        StructType schema = converter.getSchema();
        UnsafeRow row = converter.toUnsafe(toRow(schema.size() == 1 ? List.of(key) : key, schema));
        if (row.anyNull()) {
            throw new IllegalArgumentException("a key column is null");
        }
        int offset = KeyEncoding.FIELDS.getOffset(row);
        return Arrays.copyOfRange(KeyEncoding.getArray(row), offset, offset + KeyEncoding.FIELDS.getLength(row));
    }

    @Override
    public Object decode(byte[] bytes) {
        int columnCount = converter.getSchema().size();
        Row row = converter.toExternal(KeyEncoding.FIELDS.decode(bytes, columnCount));
        return columnCount == 1 ? row.get(0) : row;
    }

    private static Row toRow(Object key, StructType schema) {
        @Nullable Object[] values = toList(key).toArray();
        if (values.length != schema.size()) {
            throw new IllegalArgumentException("it has " + values.length + " values for " + schema.sql());
        }
        for (int i = 0; i < values.length; i++) {
            values[i] = adapt(values[i], schema.fields()[i].dataType());
        }
        return RowFactory.create(values);
    }

    private static List<?> toList(Object values) {
        return switch (values) {
            case Row row -> CollectionConverters.asJava(row.toSeq());
            case List<?> list -> list;
            case Object[] array -> Arrays.asList(array);
            case scala.collection.Seq<?> sequence -> CollectionConverters.asJava(sequence);
            case Product tuple ->
                CollectionConverters.asJava(tuple.productIterator().toList());
            default -> throw new IllegalArgumentException("it is not a Row, a list or a tuple");
        };
    }

    /** Spark's converters would reject an int for a bigint, and round a decimal to another key. */
    private static @Nullable Object adapt(@Nullable Object value, DataType type) {
        if (value == null) {
            return null;
        }
        return switch (type) {
            case LongType _ when value instanceof Integer number -> number.longValue();
            case DecimalType decimal ->
                requireExact(
                        value instanceof scala.math.BigDecimal wrapper ? wrapper.bigDecimal() : (BigDecimal) value,
                        decimal);
            case StructType struct -> toRow(value, struct);
            case ArrayType array
            when !(value.getClass().isArray() && !(value instanceof Object[])) ->
                toList(value).stream()
                        .map(element -> adapt(element, array.elementType()))
                        .toArray();
            default -> value;
        };
    }

    private static BigDecimal requireExact(BigDecimal value, DecimalType type) {
        BigDecimal stripped = value.stripTrailingZeros();
        if (value.signum() != 0
                && (stripped.scale() > type.scale()
                        || (long) stripped.precision() - stripped.scale() > type.precision() - type.scale())) {
            throw new IllegalArgumentException(value + " is not a " + type.sql());
        }
        return value;
    }
}
