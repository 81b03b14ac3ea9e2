package io.piececast.spark.sql;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.optimizer.NormalizeFloatingNumbers$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;

/** Converts between the {@link Row}s that users see and {@link UnsafeRow}s of one schema. Thread-safe. */
final class RowConverter implements Serializable {
    private static final long serialVersionUID = 1;

    private record Functions(
            StructType schema,
            Function1<Object, Object> toExternal,
            Function1<Object, Object> toInternal,
            ThreadLocal<UnsafeProjection> toUnsafe) {}

    /** As JSON, which Spark keeps compatible across versions, since a feed may store it. */
    private final String schemaJson;

    /** The keys and values of the settings that choose the external types, which a reader's thread may not have. */
    private final String[] settings;

    private final boolean normalizesFloats;
    private transient volatile @Nullable Functions functions;

    /** With {@code normalizesFloats}, all NaNs get the same bytes, and so do 0.0 and -0.0. */
    RowConverter(StructType schema, SQLConf conf, boolean normalizesFloats) {
        this.schemaJson = schema.json();
        List<String> typeSettings = new ArrayList<>();
        for (Tuple2<String, String> setting :
                CollectionConverters.asJava(conf.getAllConfs().toList())) {
            if (setting._1().matches("spark\\.sql\\.(datetime\\.java8API|\\w+Types?|geospatial)\\.enabled")) {
                typeSettings.addAll(List.of(setting._1(), setting._2()));
            }
        }
        this.settings = typeSettings.toArray(String[]::new);
        this.normalizesFloats = normalizesFloats;
    }

    StructType getSchema() {
        return getFunctions().schema();
    }

    /** Returns a row that the thread's next call overwrites. */
    UnsafeRow toUnsafe(Row row) {
        Functions current = getFunctions();
        return current.toUnsafe().get().apply((InternalRow) current.toInternal().apply(row));
    }

    Row toExternal(InternalRow row) {
        return (Row) getFunctions().toExternal().apply(row);
    }

    Row toExternal(byte[] bytes) {
        UnsafeRow row = new UnsafeRow(getSchema().size());
        row.pointTo(bytes, bytes.length);
        return toExternal(row);
    }

    private Functions getFunctions() {
        Functions current = functions;
        if (current == null) {
            current = callWithSettings(() -> {
                StructType schema = (StructType) DataType.fromJson(schemaJson);
                return new Functions(
                        schema,
                        CatalystTypeConverters.createToScalaConverter(schema),
                        CatalystTypeConverters.createToCatalystConverter(schema),
                        ThreadLocal.withInitial(() -> createProjection(schema)));
            });
            functions = current;
        }
        return current;
    }

    private <T> T callWithSettings(Supplier<T> action) {
        SQLConf conf = new SQLConf();
        for (int i = 0; i < settings.length; i += 2) {
            conf.setConfString(settings[i], settings[i + 1]);
        }
        return SQLConf.withExistingConf(conf, action::get);
    }

    private UnsafeProjection createProjection(StructType schema) {
        List<Expression> fields = new ArrayList<>();
        for (StructField field : schema.fields()) {
            Expression reference = new BoundReference(fields.size(), field.dataType(), true);
            fields.add(normalizesFloats ? NormalizeFloatingNumbers$.MODULE$.normalize(reference) : reference);
        }
        return UnsafeProjection.create(CollectionConverters.asScala(fields).toList());
    }
}
