package io.piececast.spi.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.Serializer;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.OutputStream;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Adapts a library that encodes a whole value in memory, and that copies only some classes as the JDK would. A value
 * with any other class falls back to the {@code java} serializer. The encoding is preceded by a table of its classes,
 * which a reader loads, filters and compares with its own before it decodes. Subclasses must be thread-safe.
 */
public abstract class FallbackSerializer implements Serializer {
    private static final int LIBRARY_MARKER = 'F';
    private static final int FALLBACK_MARKER = 'J';

    /**
     * A value as the library encoded it.
     *
     * @param classes the classes of its objects, in order of first use
     * @param bytes a heap buffer, whose remaining bytes are the encoding
     */
    public record EncodedValue(Set<Class<?>> classes, ByteBuffer bytes) {}

    private final String name;
    private final Serializer fallback;

    /** Creates a serializer whose error messages call it {@code name}. */
    protected FallbackSerializer(String name, PluginContext context) {
        this.name = name;
        this.fallback = context.plugin(PluginKind.SERIALIZER, "java");
    }

    /** Encodes {@code value} without calling its serialization methods, or returns null to fall back. */
    protected abstract @Nullable EncodedValue tryEncode(@Nullable Object value) throws IOException;

    /** Decodes the bytes of an {@link EncodedValue}. Its {@code classes} have passed {@code filter}. */
    protected abstract @Nullable Object decode(
            byte[] bytes, Set<Class<?>> classes, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException;

    /** Returns what must be equal at the origin and at a reader for instances of {@code type} to be decoded. */
    protected abstract String describeLayout(Class<?> type);

    @Override
    public final void write(@Nullable Object value, OutputStream out) throws IOException {
        EncodedValue encoded = tryEncode(value);
        if (encoded == null) {
            out.write(FALLBACK_MARKER);
            fallback.write(value, out);
            return;
        }
        DataOutputStream data = new DataOutputStream(out);
        data.write(LIBRARY_MARKER);
        data.writeInt(encoded.classes().size());
        for (Class<?> type : encoded.classes()) {
            data.writeUTF(type.getName());
            data.writeLong(hashLayout(type));
        }
        ByteBuffer bytes = encoded.bytes();
        data.writeInt(bytes.remaining());
        data.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    }

    @Override
    public final @Nullable Object read(InputStream in, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException {
        DataInputStream data = new DataInputStream(in);
        int marker = data.readUnsignedByte();
        if (marker == FALLBACK_MARKER) {
            return fallback.read(in, loader, filter);
        }
        if (marker != LIBRARY_MARKER) {
            throw createCorruptionError("marker " + marker + " is neither 'F' nor 'J'");
        }
        Set<Class<?>> classes = readClassTable(data, loader, new FilterChecker(filter, () -> 0));
        int length = data.readInt();
        if (length <= 0) {
            throw createCorruptionError("length " + length + " is not positive");
        }
        HeapLimit.checkArray(byte[].class, length);
        byte[] bytes = new byte[length];
        data.readFully(bytes);
        return decode(bytes, classes, loader, filter);
    }

    private Set<Class<?>> readClassTable(DataInputStream data, ClassLoader loader, FilterChecker checker)
            throws IOException, ClassNotFoundException {
        Set<Class<?>> classes = new HashSet<>();
        for (int remaining = data.readInt(); remaining > 0; remaining--) {
            Class<?> type = Class.forName(data.readUTF(), false, loader);
            // First, because computing the layout can initialize the class.
            checker.checkClass(type, 1);
            if (data.readLong() != hashLayout(type)) {
                throw new InvalidClassException(
                        type.getName(),
                        "the origin has another version of this class, and the " + name
                                + " serializer needs the same one at both ends. Set piececast.serializer=java.");
            }
            classes.add(type);
        }
        return classes;
    }

    private long hashLayout(Class<?> type) {
        return UUID.nameUUIDFromBytes(describeLayout(type).getBytes(UTF_8)).getLeastSignificantBits();
    }

    private IOException createCorruptionError(String detail) {
        return new StreamCorruptedException("These bytes were not written by the " + name + " serializer: " + detail);
    }
}
