package io.piececast.codec.lz4;

import io.piececast.spi.CompressionCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/** LZ4's block format, read with the decompressor that checks its bounds. Thread-safe. */
final class Lz4Codec implements CompressionCodec {
    private final Supplier<LZ4Factory> loader;
    private volatile @Nullable LZ4Factory factory;

    /** Calls {@code loader} once, for the first block. */
    Lz4Codec(Supplier<LZ4Factory> loader) {
        this.loader = loader;
    }

    /** The format's {@code LZ4_COMPRESSBOUND}, computed here so that it loads no implementation. */
    @Override
    public int maxCompressedLength(int length) {
        return Math.addExact(length, length / 255 + 16);
    }

    @Override
    public int compress(ByteBuffer source, ByteBuffer target) {
        return getFactory()
                .fastCompressor()
                .compress(source, source.position(), source.remaining(), target, target.position(), target.remaining());
    }

    @Override
    public int decompress(ByteBuffer source, ByteBuffer target) throws IOException {
        try {
            return getFactory()
                    .safeDecompressor()
                    .decompress(
                            source,
                            source.position(),
                            source.remaining(),
                            target,
                            target.position(),
                            target.remaining());
        } catch (LZ4Exception | IndexOutOfBoundsException e) {
            throw new IOException("Not an lz4 block of at most " + target.remaining() + " bytes", e);
        }
    }

    private LZ4Factory getFactory() {
        LZ4Factory loaded = factory;
        return loaded != null ? loaded : loadFactory();
    }

    private synchronized LZ4Factory loadFactory() {
        LZ4Factory loaded = factory;
        if (loaded == null) {
            loaded = loader.get();
            factory = loaded;
        }
        return loaded;
    }
}
