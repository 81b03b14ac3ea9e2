package io.piececast.spark;

import static java.util.Objects.requireNonNull;

import io.piececast.config.ConfigKey;
import io.piececast.spark.sql.SqlSettings;
import io.piececast.spi.FormatContext;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.ValueFormat;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.NotSerializableException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.spark.api.python.PythonBroadcast;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.SerializationDebugger;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/** The format of Spark's broadcasts: Spark's id (64 bits), the {@link Encoding} (8 bits), and the value. */
@SuppressWarnings("EnumOrdinal") // Both ends of a job have the same jar.
final class JobFormat implements ValueFormat {
    static final ConfigKey<Long> MIN_SIZE = ConfigKey.ofSize("piececast.min.size", 0, Long.MAX_VALUE)
            .defaultValue(256L << 10)
            .doc("A serialized value or an added file that is smaller than this stays on stock Spark.");

    static final int HEADER_BYTES = Long.BYTES + 1;

    private enum Encoding {
        PRIMITIVE_ARRAY,
        /** Piececast's own Java serialization, which gives the result of Spark's and is faster on flat collections. */
        JAVA,
        JOB_SERIALIZER
    }

    /** Wraps a job's value, so that only this format accepts it. */
    record SparkValue<T>(long id, T value, ClassTag<T> tag) {}

    private final Serializer serializer;
    private final Map<Long, ReadingTask> readers;
    private final ValueFormat arrays;
    private final io.piececast.spi.Serializer java;

    private JobFormat(Serializer serializer, Map<Long, ReadingTask> readers, PluginContext context) {
        this.serializer = serializer;
        this.readers = readers;
        this.arrays = context.plugin(PluginKind.FORMAT, "array");
        this.java = context.plugin(PluginKind.SERIALIZER, "java");
    }

    static FormatProvider createProvider(Serializer serializer, Map<Long, ReadingTask> readers) {
        return new FormatProvider() {
            @Override
            public String name() {
                return "spark";
            }

            @Override
            public List<ConfigKey<?>> keys() {
                return List.of(SqlSettings.ENABLED, SqlSettings.MIN_SIZE, MIN_SIZE);
            }

            @Override
            public ValueFormat create(PluginContext context) {
                return new JobFormat(serializer, readers, context);
            }
        };
    }

    @Override
    public boolean accepts(@Nullable Object value) {
        return value instanceof SparkValue;
    }

    @Override
    public boolean isCached() {
        return false;
    }

    /** Its {@code readObject} writes the content to a block on Spark's disk. */
    @Override
    public boolean isStoredByEngine(@Nullable Object value) {
        return value instanceof PythonBroadcast;
    }

    @Override
    public OptionalLong sizeOf(@Nullable Object sparkValue) {
        Object value = ((SparkValue<?>) requireNonNull(sparkValue)).value();
        return arrays.accepts(value)
                ? OptionalLong.of(HEADER_BYTES + arrays.sizeOf(value).orElseThrow())
                : OptionalLong.empty();
    }

    @Override
    public void write(@Nullable Object value, OutputStream out, FormatContext context) throws IOException {
        SparkValue<?> sparkValue = (SparkValue<?>) requireNonNull(value);
        Encoding encoding = chooseEncoding(sparkValue.value());
        DataOutputStream header = new DataOutputStream(out);
        header.writeLong(sparkValue.id());
        header.writeByte(encoding.ordinal());

        switch (encoding) {
            case PRIMITIVE_ARRAY -> arrays.write(sparkValue.value(), out, context);
            case JAVA -> writeWithJava(sparkValue.value(), out);
            case JOB_SERIALIZER -> serialize(sparkValue, out);
        }
    }

    @Override
    public @Nullable Object read(InputStream in, FormatContext context) throws IOException, ClassNotFoundException {
        DataInputStream header = new DataInputStream(in);
        return ReadingTask.decodeFor(readers, header.readLong(), tag -> switch (Encoding.values()[header.readByte()]) {
            case PRIMITIVE_ARRAY -> arrays.read(in, context);
            case JAVA -> java.read(in, context.classLoader(), null);
            case JOB_SERIALIZER -> deserialize(in, tag);
        });
    }

    private Encoding chooseEncoding(Object value) {
        if (arrays.accepts(value)) {
            return Encoding.PRIMITIVE_ARRAY;
        }
        boolean mayBeFlat = value instanceof Map
                || value instanceof Collection
                || value instanceof Object[]
                || value instanceof String;
        return mayBeFlat && serializer.getClass() == JavaSerializer.class ? Encoding.JAVA : Encoding.JOB_SERIALIZER;
    }

    private void writeWithJava(Object value, OutputStream out) throws IOException {
        try {
            java.write(value, out);
        } catch (NotSerializableException e) {
            throw SerializationDebugger.improveException(value, e);
        }
    }

    private Object deserialize(InputStream source, ClassTag<?> tag) {
        InputStream borrowed = new FilterInputStream(source) {
            @Override
            public void close() {}
        };
        try (DeserializationStream objects = serializer.newInstance().deserializeStream(borrowed)) {
            return objects.readObject(tag);
        }
    }

    private <T> void serialize(SparkValue<T> sparkValue, OutputStream target) {
        OutputStream borrowed = new FilterOutputStream(target) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                out.write(bytes, offset, length);
            }

            @Override
            public void close() {}
        };
        try (SerializationStream objects = serializer.newInstance().serializeStream(borrowed)) {
            objects.writeObject(sparkValue.value(), sparkValue.tag());
        }
    }
}
