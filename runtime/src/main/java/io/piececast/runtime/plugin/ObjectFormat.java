package io.piececast.runtime.plugin;

import io.piececast.spi.FormatContext;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.ValueFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The format {@code object}: any value, through the serializer. It is chosen when no other format accepts a value. */
public final class ObjectFormat implements FormatProvider, ValueFormat {
    @Override
    public String name() {
        return StandardPlugins.OBJECT_FORMAT;
    }

    @Override
    public ValueFormat create(PluginContext context) {
        return this;
    }

    @Override
    public boolean accepts(@Nullable Object value) {
        return true;
    }

    @Override
    public int priority() {
        return Integer.MIN_VALUE;
    }

    @Override
    public void write(@Nullable Object value, OutputStream out, FormatContext context) throws IOException {
        context.writeObject(value, out);
    }

    @Override
    public @Nullable Object read(InputStream in, FormatContext context) throws IOException, ClassNotFoundException {
        return context.readObject(in);
    }
}
