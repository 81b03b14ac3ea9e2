package io.piececast.spi;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Compresses one block at a time. Safe to call from many threads at once.
 *
 * <p>All buffers are <b>borrowed</b>, distinct, and backed by accessible arrays, at any offset. A call reads the
 * remaining bytes of {@code source} and writes from the position of {@code target}, never past its limit. It changes
 * the position and limit of neither.
 */
public interface CompressionCodec {
    /** Returns the maximum number of bytes that {@link #compress} writes for {@code length} bytes. */
    int maxCompressedLength(int length);

    /**
     * Compresses {@code source}, which may be empty, and returns how many bytes it wrote. {@code target} has space for
     * {@link #maxCompressedLength}.
     */
    int compress(ByteBuffer source, ByteBuffer target);

    /**
     * Decompresses a block and returns how many bytes it wrote. It need not detect all corruption, but corrupt input
     * must never make it hang, crash, or access bytes outside the buffers.
     *
     * @throws IOException if {@code source} is malformed, or its content does not fit {@code target}
     */
    int decompress(ByteBuffer source, ByteBuffer target) throws IOException;
}
