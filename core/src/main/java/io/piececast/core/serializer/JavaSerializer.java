package io.piececast.core.serializer;

import static java.util.Objects.requireNonNullElse;

import io.piececast.spi.Serializer;
import io.piececast.spi.support.ClassLoaderObjectInputStream;
import io.piececast.spi.support.FilterChecker;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.StreamCorruptedException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** JDK serialization, with classes from a given loader. A flat value has a faster encoding with the same result. */
final class JavaSerializer implements Serializer {
    private static final int JDK_MARKER = 0;

    @Override
    public void write(@Nullable Object value, OutputStream out) throws IOException {
        if (value == null || !FlatWriter.tryWrite(value, out)) {
            out.write(JDK_MARKER);
            writeWithJdk(value, out);
        }
    }

    @Override
    public @Nullable Object read(InputStream in, ClassLoader loader, @Nullable ObjectInputFilter callerFilter)
            throws IOException, ClassNotFoundException {
        ObjectInputFilter filter = callerFilter != null ? callerFilter : ObjectInputFilter.Config.getSerialFilter();
        AtomicReference<@Nullable InvalidClassException> rejection = new AtomicReference<>();
        ObjectInputFilter recordingFilter = filter == null
                ? null
                : info -> {
                    ObjectInputFilter.Status status = filter.checkInput(info);
                    if (status == ObjectInputFilter.Status.REJECTED) {
                        rejection.set(FilterChecker.createRejection(info.serialClass()));
                    }
                    return status;
                };
        try {
            return switch (new DataInputStream(in).readUnsignedByte()) {
                case JDK_MARKER -> readWithJdk(in, loader, recordingFilter);
                case FlatWriter.FORMAT_MARKER -> new FlatReader(in, loader, recordingFilter).read();
                default ->
                    throw new StreamCorruptedException(
                            "These bytes were not written by this version of the java serializer");
            };
        } catch (InvalidClassException e) {
            // The JDK's message does not say what was rejected.
            throw requireNonNullElse(rejection.get(), e);
        }
    }

    static byte[] toJdkBytes(Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        writeWithJdk(value, bytes);
        return bytes.toByteArray();
    }

    private static void writeWithJdk(@Nullable Object value, OutputStream out) throws IOException {
        ObjectOutputStream objects = new ObjectOutputStream(out);
        objects.writeObject(value);
        objects.flush();
    }

    static @Nullable Object readWithJdk(InputStream in, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException {
        ClassLoaderObjectInputStream objects = new ClassLoaderObjectInputStream(in, loader);
        objects.applyFilter(filter);
        return objects.readObject();
    }
}
