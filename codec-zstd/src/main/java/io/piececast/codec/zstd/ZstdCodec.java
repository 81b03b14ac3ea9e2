package io.piececast.codec.zstd;

import io.piececast.spi.CompressionCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/**
 * Zstandard, with arrays of numbers first {@linkplain ByteShuffle shuffled} into planes.
 *
 * <p>A block is {@link #WHOLE} and one frame. Or it is {@link #IN_PLANES}, its length, each plane, and the bytes that are
 * in no plane. A plane is its stored length and then a frame, or raw bytes if the stored length equals the plane length. Or it is
 * {@link #RAW} and the content.
 *
 * <p>Thread-safe. Closing it frees its native memory.
 */
final class ZstdCodec implements CompressionCodec, AutoCloseable {
    static final byte WHOLE = 0;
    static final byte IN_PLANES = 1;
    static final byte RAW = 2;

    private final ContextPool<BlockCompressor> compressors;
    private final ContextPool<BlockDecompressor> decompressors;

    ZstdCodec(Supplier<ZstdBackend> backends) {
        compressors = new ContextPool<>(() -> new BlockCompressor(new LazyBackend(backends)), BlockCompressor::close);
        decompressors =
                new ContextPool<>(() -> new BlockDecompressor(new LazyBackend(backends)), BlockDecompressor::close);
    }

    @Override
    public int maxCompressedLength(int length) {
        return BlockCompressor.getMaxCompressedLength(length);
    }

    @Override
    public int compress(ByteBuffer source, ByteBuffer target) {
        return compressors.use(compressor -> compressor.compress(source, target));
    }

    @Override
    public int decompress(ByteBuffer source, ByteBuffer target) throws IOException {
        return decompressors.use(decompressor -> decompressor.decompress(source, target));
    }

    @Override
    public void close() {
        compressors.close();
        decompressors.close();
    }
}
