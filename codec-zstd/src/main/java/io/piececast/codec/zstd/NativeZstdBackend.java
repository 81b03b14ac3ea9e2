package io.piececast.codec.zstd;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The reference library. Bytes reach it through memory off the heap, so that no call delays a safepoint. */
final class NativeZstdBackend implements ZstdBackend {
    private static final int PLANE_MIN_MATCH = 7;

    private final ZstdLibrary library;
    private final int level;
    private final StagingBuffer staging = new StagingBuffer();
    private ZstdLibrary.@Nullable Context blockContext;
    private ZstdLibrary.@Nullable Context planeContext;
    private ZstdLibrary.@Nullable Context decompressContext;

    NativeZstdBackend(ZstdLibrary library, int level) {
        this.library = library;
        this.level = level;
    }

    @Override
    public int compress(ByteBuffer source, ByteBuffer target) {
        if (blockContext == null) {
            blockContext =
                    library.createCompressor(level, ZstdLibrary.DEFAULT_PARAMETER, ZstdLibrary.DEFAULT_PARAMETER);
        }
        return compressWith(blockContext, source, target);
    }

    @Override
    public int compressPlane(ByteBuffer source, ByteBuffer target) {
        if (planeContext == null) {
            planeContext = library.createCompressor(1, PLANE_HASH_LOG, PLANE_MIN_MATCH);
        }
        return compressWith(planeContext, source, target);
    }

    @Override
    public int decompress(ByteBuffer source, ByteBuffer target) throws IOException {
        if (decompressContext == null) {
            decompressContext = library.createDecompressor();
        }
        try {
            return staging.transform(source, target, target.remaining(), decompressContext.function());
        } catch (RuntimeException e) {
            throw ZstdBackend.createMalformedError(target, e.getMessage());
        }
    }

    @Override
    public void close() {
        Stream.of(blockContext, planeContext, decompressContext)
                .filter(Objects::nonNull)
                .forEach(context -> context.free().run());
        staging.close();
    }

    private int compressWith(ZstdLibrary.Context context, ByteBuffer source, ByteBuffer target) {
        int capacity = Math.min(target.remaining(), BlockCompressor.getMaxCompressedLength(source.remaining()));
        return staging.transform(source, target, capacity, context.function());
    }
}
