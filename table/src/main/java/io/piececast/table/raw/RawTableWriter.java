package io.piececast.table.raw;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * Adds entries that are encoded already to the table {@code T}. It fails as the table's builder does. Not thread-safe.
 *
 * @param <T> the type of the table
 */
public interface RawTableWriter<T> extends AutoCloseable {
    /** Adds a copy of an entry. A key or value of a fixed-width type must have that width, in little-endian order. */
    void add(byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength)
            throws IOException;

    /** Returns {@code size} writable zero bytes, stored as the builder's entries are, and valid until it closes. */
    MemorySegment allocateScratch(long size) throws IOException;

    /** Returns the table and closes this writer. A duplicate key is an {@link IllegalArgumentException}. */
    T build();

    /** As {@link #build}, but the values of a key are concatenated in the order in which they were added. */
    T buildGrouped();

    @Override
    void close();
}
