package io.piececast.testkit;

import io.piececast.spi.PluginContext;
import io.piececast.spi.Serializer;
import io.piececast.spi.SerializerProvider;
import io.piececast.spi.support.ClassLoaderObjectInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The {@code java} serializer of suites that run without {@code piececast-core}: plain JDK object streams. */
final class JdkSerializer implements SerializerProvider, Serializer {
    /** Returns a stream from which the JDK reads its own copy of {@code value}. */
    static ObjectInputStream openCopy(@Nullable Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new JdkSerializer().write(value, bytes);
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
    }

    @Override
    public String name() {
        return "java";
    }

    @Override
    public Serializer create(PluginContext context) {
        return this;
    }

    @Override
    public void write(@Nullable Object value, OutputStream out) throws IOException {
        ObjectOutputStream objects = new ObjectOutputStream(out);
        objects.writeObject(value);
        objects.flush();
    }

    @Override
    public @Nullable Object read(InputStream in, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException {
        String[] lastClassName = {""};
        ClassLoaderObjectInputStream objects = new ClassLoaderObjectInputStream(in, loader);
        objects.applyFilter(
                filter == null
                        ? null
                        : info -> {
                            lastClassName[0] = String.valueOf(info.serialClass());
                            return filter.checkInput(info);
                        });
        try {
            return objects.readObject();
        } catch (InvalidClassException e) {
            // The JDK's message does not name the rejected class.
            throw new InvalidClassException(lastClassName[0], e.getMessage());
        }
    }
}
