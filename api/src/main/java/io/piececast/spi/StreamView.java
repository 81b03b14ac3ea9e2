package io.piececast.spi;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The bytes that a {@link ValueFormat} writes for one value, readable at any offset from wherever that value lies. Safe
 * to call from many threads at once. It holds no open resource, so its source may change or vanish at any time: the
 * caller verifies what it reads.
 */
public interface StreamView {
    /** Returns how many bytes are readable from offset 0. It never decreases, and grows while a value is unpacked. */
    long length();

    /**
     * Fills the remaining bytes of {@code target}, which is backed by an accessible array, from {@code offset}.
     *
     * @throws IOException if any of them cannot be read
     */
    void read(long offset, ByteBuffer target) throws IOException;
}
