package io.piececast.spark.sql;

import io.piececast.StoreFullException;
import io.piececast.table.BroadcastTable;
import io.piececast.table.RawTables;
import io.piececast.table.TableBuilder;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Builds a table from a DataFrame's rows, which tasks encode as they do a join's build side. */
public final class DataFrameTables {
    private DataFrameTables() {}

    /** Implements {@code SparkTables.fromDataFrame}. */
    public static BroadcastTable<Object, Row> build(Dataset<?> dataFrame, List<String> keyColumns) {
        QueryExecution execution = dataFrame.queryExecution();
        SQLConf conf = execution.sparkSession().sessionState().conf();
        StructType schema = dataFrame.schema();
        if (keyColumns.isEmpty()) {
            throw new IllegalArgumentException("keyColumns is empty. Name at least one of " + listColumns(schema));
        }
        List<Integer> ordinals = keyColumns.stream()
                .map(name -> getKeyOrdinal(schema, name, conf))
                .toList();
        StructType keySchema = new StructType(
                ordinals.stream().map(ordinal -> schema.fields()[ordinal]).toArray(StructField[]::new));
        RowConverter keys = new RowConverter(keySchema, conf, true);
        RowCodec rowCodec = new RowCodec(new RowConverter(schema, conf, false));

        try (CollectedRows rows = CollectedRows.collect(
                execution.sparkSession().sparkContext(),
                encoder -> encoder.encode(toUnsafeRows(execution.toRdd(), schema)),
                new KeyEncoder(KeyEncoding.FIELDS, () -> createKeyProjection(keys, ordinals)),
                Long.MAX_VALUE)) {
            long nullKeyCount = rows.getStatistics().nullKeyCount();
            if (nullKeyCount > 0) {
                throw new IllegalArgumentException(nullKeyCount + " rows have a null in the key columns " + keyColumns
                        + ", and a table holds no null key. Filter them out first.");
            }
            Class<Object> scalarClass = findScalarClass(keySchema);
            return scalarClass == null
                    ? writeTable(rows, BroadcastTable.builder(new RowKeyCodec(keys), rowCodec), Integer.MAX_VALUE)
                    : writeTable(rows, BroadcastTable.builder(scalarClass, rowCodec), keySchema.defaultSize());
        } catch (IOException e) {
            throw new StoreFullException("A table could not be written to Spark's local directory: " + e, e);
        }
    }

    private static int getKeyOrdinal(StructType schema, String name, SQLConf conf) {
        int[] matches = IntStream.range(0, schema.size())
                .filter(ordinal -> (Boolean) conf.resolver().apply(schema.fields()[ordinal].name(), name))
                .toArray();
        if (matches.length != 1) {
            throw new IllegalArgumentException("The key column `" + name + "` "
                    + (matches.length == 0 ? "is not" : "is ambiguous") + " among " + listColumns(schema));
        }
        StructField field = schema.fields()[matches[0]];
        if (!RowOrdering.isOrderable(field.dataType()) || !UnsafeRowUtils.isBinaryStable(field.dataType())) {
            throw new IllegalArgumentException("The key column `" + name + "` has the type "
                    + field.dataType().sql() + ", whose equal values can have different bytes."
                    + " Convert it to a type with no map, variant or collation.");
        }
        return matches[0];
    }

    private static String listColumns(StructType schema) {
        return Arrays.toString(schema.fieldNames());
    }

    /** One integral column uses the table's own key type, so that {@code get(long)} finds it. */
    @SuppressWarnings("unchecked") // The table rejects or misses a key of another class.
    private static @Nullable Class<Object> findScalarClass(StructType keySchema) {
        Class<?> type = switch (keySchema.size() == 1 ? keySchema.fields()[0].dataType() : null) {
            case LongType _ -> Long.class;
            case IntegerType _ -> Integer.class;
            case ShortType _ -> Short.class;
            case ByteType _ -> Byte.class;
            case null, default -> null;
        };
        return (Class<Object>) type;
    }

    private static RDD<InternalRow> toUnsafeRows(RDD<InternalRow> rows, StructType schema) {
        return rows.mapPartitions(
                (scala.Function1<Iterator<InternalRow>, Iterator<InternalRow>> & Serializable) partition -> {
                    UnsafeProjection projection = UnsafeProjection.create(schema);
                    return partition.map(row -> row instanceof UnsafeRow ? row : projection.apply(row));
                },
                true,
                ClassTag.apply(InternalRow.class));
    }

    /** The key goes through its external form, and so gets exactly the bytes that a lookup does. */
    private static Function<UnsafeRow, UnsafeRow> createKeyProjection(RowConverter keys, List<Integer> ordinals) {
        ProjectingInternalRow key = new ProjectingInternalRow(
                keys.getSchema(),
                CollectionConverters.asScala(List.<Object>copyOf(ordinals)).toIndexedSeq());
        return row -> {
            key.project(row);
            return keys.toUnsafe(keys.toExternal(key));
        };
    }

    /** A scalar key is the first {@code maxKeyLength} bytes of its field. */
    private static BroadcastTable<Object, Row> writeTable(
            CollectedRows rows, TableBuilder<Object, Row> builder, int maxKeyLength) throws IOException {
        try (var writer = RawTables.openWriter(builder.directory(CollectedRows.getBuildDirectory()))) {
            for (Chunk chunk : rows.readChunks()) {
                while (chunk.next()) {
                    int keyLength = Math.min(chunk.keyLength, maxKeyLength);
                    writer.add(chunk.bytes, chunk.keyOffset, keyLength, chunk.bytes, chunk.rowOffset, chunk.rowSize);
                }
            }
            return writer.build();
        }
    }
}
