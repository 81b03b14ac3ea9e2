package io.piececast.core.serializer;

import io.piececast.spi.support.ClassLoaderObjectInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;

/** Values to and from bytes, by the {@code java} serializer and by the JDK alone. */
final class SerialForms {
    private static final JavaSerializer SERIALIZER = new JavaSerializer();

    private SerialForms() {}

    static byte[] write(Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        SERIALIZER.write(value, bytes);
        return bytes.toByteArray();
    }

    static Object read(byte[] bytes, ObjectInputFilter filter) throws Exception {
        return read(bytes, SerialForms.class.getClassLoader(), filter);
    }

    static Object read(byte[] bytes, ClassLoader loader, ObjectInputFilter filter) throws Exception {
        return SERIALIZER.read(new ByteArrayInputStream(bytes), loader, filter);
    }

    static byte[] writeWithJdk(Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return bytes.toByteArray();
    }

    static Object readWithJdk(byte[] bytes, ObjectInputFilter filter) throws Exception {
        return readWithJdk(bytes, SerialForms.class.getClassLoader(), filter);
    }

    static Object readWithJdk(byte[] bytes, ClassLoader loader, ObjectInputFilter filter) throws Exception {
        ObjectInputStream in = new ClassLoaderObjectInputStream(new ByteArrayInputStream(bytes), loader);
        in.setObjectInputFilter(filter);
        return in.readObject();
    }
}
