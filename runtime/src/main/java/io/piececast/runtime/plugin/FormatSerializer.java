package io.piececast.runtime.plugin;

import io.piececast.spi.FormatContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.SafetyKeys;
import io.piececast.spi.Serializer;
import io.piececast.spi.ValueFormat;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.OutputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The serializer that a factory receives from its context. It writes the name of the value's format and then the value in
 * that format, so that files and a feed's changes work under any factory, and it applies the manager's limits.
 */
record FormatSerializer(PluginContainer container, Serializer delegate) implements Serializer {
    @Override
    public void write(@Nullable Object value, OutputStream out) throws IOException {
        String format = container.getFormatSelector().selectFormat(value);
        FormatAllowList.checkAllowed(container.getConfig(), format);
        new DataOutputStream(out).writeUTF(format);
        OutputStream limited = createSizeLimit().wrap(out);
        ClassLoader loader = Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), getClass().getClassLoader());
        ValueFormat plugin = container.getPlugin(PluginKind.FORMAT, format);
        plugin.write(value, limited, new SerializerFormatContext(delegate, loader, null));
    }

    @Override
    public @Nullable Object read(InputStream in, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException {
        String format = new DataInputStream(in).readUTF();
        FormatAllowList.checkAllowed(container.getConfig(), format);
        InputStream limited = createSizeLimit().wrap(in);
        ObjectInputFilter configured = container.getContext().createClassFilter();
        ObjectInputFilter merged = filter == null ? configured : ObjectInputFilter.merge(filter, configured);
        ValueFormat plugin = container.getPlugin(PluginKind.FORMAT, format);
        return plugin.read(limited, new SerializerFormatContext(delegate, loader, merged));
    }

    private SizeLimit createSizeLimit() {
        return new SizeLimit(
                container.getConfig().find(SafetyKeys.VALUE_MAX_SIZE).orElse(Long.MAX_VALUE));
    }

    private record SerializerFormatContext(
            Serializer delegate,
            ClassLoader classLoader,
            @Nullable ObjectInputFilter filter) implements FormatContext {
        @Override
        public void writeObject(@Nullable Object value, OutputStream out) throws IOException {
            delegate.write(value, out);
        }

        @Override
        public @Nullable Object readObject(InputStream in) throws IOException, ClassNotFoundException {
            return delegate.read(in, classLoader, filter);
        }
    }
}
