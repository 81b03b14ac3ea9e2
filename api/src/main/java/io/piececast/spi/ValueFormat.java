package io.piececast.spi;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The byte layout of one kind of value. Safe to call from many threads at once. Streams are <b>borrowed</b> and
 * buffered: do not close them, and let their exceptions propagate.
 */
public interface ValueFormat {
    /** Returns whether this format can write {@code value}. */
    boolean accepts(@Nullable Object value);

    /** Returns this format's rank among those that accept a value: the highest wins. The built-in ones are negative. */
    default int priority() {
        return 0;
    }

    /** Returns about how many bytes {@link #write} will write, if that is cheap to know. It sets the piece size. */
    default OptionalLong sizeOf(@Nullable Object value) {
        return OptionalLong.empty();
    }

    /** Returns false if the result of {@link #read} is the same under any class loader, so that all can share it. */
    default boolean dependsOnClassLoader() {
        return true;
    }

    /**
     * Returns false if an engine keeps the decoded values and accounts for them. The factory then holds one only softly,
     * while a handle that has read it is reachable.
     */
    default boolean isCached() {
        return true;
    }

    /**
     * Returns true if {@link #read} has left the content of {@code value} in files that an engine owns. A receiver then
     * drops its pieces once no peer requests them, and a later read fetches them again.
     */
    default boolean isStoredByEngine(@Nullable Object value) {
        return false;
    }

    /** Writes an accepted value. Keeps no reference to it. */
    void write(@Nullable Object value, OutputStream out, FormatContext context) throws IOException;

    /**
     * Reads what {@link #write} wrote. Reading from {@code in} blocks until the bytes have arrived.
     *
     * @throws IOException if the stream ends early or fails
     */
    @Nullable
    Object read(InputStream in, FormatContext context) throws IOException, ClassNotFoundException;
}
