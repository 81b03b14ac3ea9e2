package io.piececast.spi;

import io.piececast.SerializationException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.NotSerializableException;
import java.io.ObjectInputFilter;
import java.io.OutputStream;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Serializes and deserializes object graphs. Thread-safe and reentrant.
 *
 * <p>The copy must match JDK serialization's, shared references and cycles included; a value for
 * which that cannot be guaranteed is rejected by {@link #write}. Streams are <b>borrowed</b> and buffered: do not close
 * them, and let their exceptions propagate. Between calls, a serializer holds no value and keeps no class loader alive.
 */
public interface Serializer {
    /**
     * Writes {@code value} and all that it refers to.
     *
     * @throws NotSerializableException if it holds an object that is not {@link Serializable}; the caller then finds
     *     the path to it
     * @throws SerializationException if the value exceeds a limit of this serializer; the message names the class, the
     *     limit and an alternative
     */
    void write(@Nullable Object value, OutputStream out) throws IOException;

    /**
     * Reads one value. Reading from {@code in} blocks until the bytes have arrived, so read them as they are needed.
     *
     * @param loader resolves the classes
     * @param filter if not null, called for each class before it is instantiated; it already includes the
     *     JVM's filter and filter factory
     * @throws ClassNotFoundException naming a class that {@code loader} lacks
     * @throws InvalidClassException naming a class that {@code filter} rejects
     */
    @Nullable
    Object read(InputStream in, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException;
}
