package io.piececast.codec.zstd;

import io.piececast.spi.CompressionCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads Zstandard's frames, for one thread at a time. Buffers are as in {@link CompressionCodec}, and each
 * method returns how many bytes it wrote.
 */
interface ZstdBackend {
    /** In a plane nearly every match but a run is coincidental, which costs both time and bytes, so the hash table is tiny. */
    int PLANE_HASH_LOG = 6;

    int compress(ByteBuffer source, ByteBuffer target);

    int compressPlane(ByteBuffer source, ByteBuffer target);

    int decompress(ByteBuffer source, ByteBuffer target) throws IOException;

    default void close() {}

    /** Returns the array index of the buffer's position. */
    static int getArrayOffset(ByteBuffer buffer) {
        return buffer.arrayOffset() + buffer.position();
    }

    static IOException createMalformedError(ByteBuffer target, @Nullable String reason) {
        return new IOException("Not a zstd block of at most " + target.remaining() + " bytes: " + reason);
    }
}
