package io.piececast.tasks;

import io.piececast.SerializationException;
import io.piececast.runtime.concurrent.LargeStack;
import io.piececast.spi.support.ClassLoaderObjectInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Java serialization to and from arrays, with a size limit and a callback for each object. */
final class JavaSerialization {
    /** The maximum serialized size of a closure, a partition or a result. */
    static final int MAX_BYTES = 1 << 30;

    private JavaSerialization() {}

    /** The serialized form exceeds its size limit. */
    static final class SizeLimitException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** A buffer that throws {@link SizeLimitException} rather than grow past its limit. */
    static final class BoundedBuffer extends ByteArrayOutputStream {
        private final long maxBytes;

        BoundedBuffer(long maxBytes) {
            super(256);
            this.maxBytes = maxBytes;
        }

        @Override
        public synchronized void write(int value) {
            requireCapacity(1);
            super.write(value);
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            requireCapacity(length);
            super.write(bytes, offset, length);
        }

        private void requireCapacity(int length) {
            if (length > maxBytes - count) {
                throw new SizeLimitException();
            }
        }
    }

    static byte[] write(@Nullable Object value, long maxBytes, Consumer<Object> observer) throws IOException {
        BoundedBuffer buffer = new BoundedBuffer(maxBytes);
        ObjectOutputStream out = new ObjectOutputStream(buffer) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected Object replaceObject(Object object) {
                observer.accept(object);
                return object;
            }
        };
        out.writeObject(value);
        out.flush();
        return buffer.toByteArray();
    }

    /**
     * Returns the one object in {@code bytes}. Each object of the graph is replaced by the result of {@code resolver}.
     */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Its callers wrote the bytes.
    static <T> T read(byte[] bytes, ClassLoader loader, UnaryOperator<Object> resolver) {
        return (T) LargeStack.READ.callWithFallback(() -> readOnThisThread(bytes, loader, resolver));
    }

    private static Object readOnThisThread(byte[] bytes, ClassLoader loader, UnaryOperator<Object> resolver) {
        try {
            return newObjectInput(new ByteArrayInputStream(bytes), loader, resolver)
                    .readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new SerializationException("Cannot deserialize a serialized value: " + e, e);
        }
    }

    static ObjectInputStream newObjectInput(InputStream in, ClassLoader loader, UnaryOperator<Object> resolver)
            throws IOException {
        return new ClassLoaderObjectInputStream(in, loader) {
            {
                enableResolveObject(true);
            }

            @Override
            protected Object resolveObject(Object object) {
                return resolver.apply(object);
            }
        };
    }
}
