package io.piececast.core.format;

import static java.util.Objects.requireNonNull;

import io.piececast.spi.FormatContext;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.ValueFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The format {@code array}: the index of a {@link PrimitiveArrayType}, the length, and the elements, copied in bulk. */
public final class ArrayFormat implements FormatProvider, ValueFormat {
    private static final int MAX_HEADER_BYTES = 8;

    @Override
    public String name() {
        return "array";
    }

    @Override
    public ValueFormat create(PluginContext context) {
        return this;
    }

    @Override
    public boolean accepts(@Nullable Object value) {
        return PrimitiveArrayType.of(value) != null;
    }

    @Override
    public int priority() {
        return -1;
    }

    @Override
    public boolean dependsOnClassLoader() {
        return false;
    }

    @Override
    public OptionalLong sizeOf(@Nullable Object value) {
        return OptionalLong.of(
                MAX_HEADER_BYTES + (long) requireNonNull(PrimitiveArrayType.of(value)).width * Array.getLength(value));
    }

    @Override
    public void write(@Nullable Object value, OutputStream stream, FormatContext context) throws IOException {
        PrimitiveArrayType arrayType = requireNonNull(PrimitiveArrayType.of(value));
        BulkOutput out = new BulkOutput(stream, sizeOf(value).getAsLong());
        out.writeVarInt(PrimitiveArrayType.ALL.indexOf(arrayType));
        arrayType.write(requireNonNull(value), out);
        out.flush();
    }

    @Override
    public Object read(InputStream stream, FormatContext context) throws IOException {
        BulkInput in = new BulkInput(stream);
        int arrayType = in.readVarInt();
        if (arrayType >= PrimitiveArrayType.ALL.size()) {
            throw new IOException("arrayType " + arrayType + " is outside [0, " + PrimitiveArrayType.ALL.size() + ")");
        }
        return PrimitiveArrayType.ALL.get(arrayType).read(in.readVarInt(), in);
    }
}
