package io.piececast.table.raw;

import java.lang.foreign.MemorySegment;

/**
 * Positions itself on one entry of a table at a time, and gives the entry's offsets in {@link #image}. Until it is
 * closed, it keeps the image valid, also after the table's broadcast is destroyed. Not thread-safe.
 */
public interface RawTableReader extends AutoCloseable {
    /** Returns the table's memory, which must not be written. It may be on the heap. */
    MemorySegment image();

    /** Moves to the entry of a table of {@code Long} keys, and returns false if there is none. */
    boolean find(long key);

    /** Moves to the entry with this encoded key, and returns false if there is none. */
    boolean find(byte[] key, int offset, int length);

    /** Moves to the next entry of this reader's only scan, and returns false after the last. */
    boolean next();

    /** Returns a copy of the key that {@link #next} moved to. */
    byte[] copyKey();

    /** Returns where the current entry's value starts. It is not aligned. */
    long valueOffset();

    /** Returns the size of the current entry's value in bytes. */
    int valueLength();

    /** Idempotent. The memory of a reader that is never closed is freed by garbage collection. */
    @Override
    void close();
}
