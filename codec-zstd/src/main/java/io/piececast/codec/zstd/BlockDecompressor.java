package io.piececast.codec.zstd;

import static io.piececast.codec.zstd.ZstdBackend.createMalformedError;
import static io.piececast.codec.zstd.ZstdBackend.getArrayOffset;

import io.piececast.spi.support.ByteArrayPool;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** Reads what a {@link BlockCompressor} wrote. For one thread at a time. */
@SuppressWarnings("ByteBufferBackingArray") // getArrayOffset() adds the offset.
final class BlockDecompressor {
    private final ZstdBackend backend;
    private final ByteArrayPool planeBuffers = new ByteArrayPool(ByteShuffle.MAX_POOLED_BYTES);

    BlockDecompressor(ZstdBackend backend) {
        this.backend = backend;
    }

    int decompress(ByteBuffer source, ByteBuffer target) throws IOException {
        ByteBuffer in = source.slice();
        try {
            return switch (in.get()) {
                case ZstdCodec.WHOLE -> backend.decompress(in, target);
                case ZstdCodec.IN_PLANES -> decompressPlanes(in, target);
                case ZstdCodec.RAW -> copyRaw(in, target);
                default -> throw createMalformedError(target, "block type " + in.get(0) + " is outside [0, 2]");
            };
        } catch (BufferUnderflowException e) {
            throw createMalformedError(target, "it is truncated at " + in.limit() + " bytes");
        }
    }

    void close() {
        backend.close();
    }

    private static int copyRaw(ByteBuffer in, ByteBuffer target) throws IOException {
        if (in.remaining() > target.remaining()) {
            throw createMalformedError(target, "rawLength is " + in.remaining());
        }
        return target.slice().put(in).position();
    }

    private int decompressPlanes(ByteBuffer in, ByteBuffer target) throws IOException {
        int contentLength = in.getInt();
        if (contentLength < 0 || contentLength > target.remaining()) {
            throw createMalformedError(target, "contentLength is " + contentLength);
        }
        int length = ByteShuffle.getPlaneLength(contentLength);
        byte[] split = planeBuffers.acquireAtLeast(ByteShuffle.PLANE_COUNT * length);
        for (int planeIndex = 0; planeIndex < ByteShuffle.PLANE_COUNT; planeIndex++) {
            int storedLength = in.getInt();
            if (storedLength < 0 || storedLength > in.remaining()) {
                throw createMalformedError(
                        target, "storedLength " + storedLength + " is outside [0, " + in.remaining() + "]");
            }
            ByteBuffer stored = in.slice(in.position(), storedLength);
            ByteBuffer plane = ByteBuffer.wrap(split, planeIndex * length, length);
            in.position(in.position() + storedLength);
            if (storedLength == length) {
                plane.put(stored);
            } else if (backend.decompress(stored, plane) != length) {
                throw createMalformedError(target, "plane " + planeIndex + " is shorter than " + length + " bytes");
            }
        }
        ByteShuffle.join(split, length, target.array(), getArrayOffset(target));
        planeBuffers.release(split);
        in.get(
                target.array(),
                getArrayOffset(target) + ByteShuffle.PLANE_COUNT * length,
                contentLength - ByteShuffle.PLANE_COUNT * length);
        return contentLength;
    }
}
