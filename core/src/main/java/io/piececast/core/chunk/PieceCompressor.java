package io.piececast.core.chunk;

import io.piececast.spi.CompressionCodec;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;

/** Compresses one value's pieces. After a run that did not shrink, it tries only a sample, until one does. Thread-safe. */
public final class PieceCompressor {
    private static final int INCOMPRESSIBLE_COUNT_BEFORE_SAMPLING = 8;
    private static final int SAMPLE_INTERVAL = 8;

    private final CompressionCodec codec;
    private final AtomicInteger incompressibleCount = new AtomicInteger();

    public PieceCompressor(CompressionCodec codec) {
        this.codec = codec;
    }

    /** Returns the content in {@code target} if it has shrunk, and otherwise in {@code plain}. */
    public PlaintextPiece compress(int index, byte[] plain, int length, byte[] target) {
        if (incompressibleCount.get() < INCOMPRESSIBLE_COUNT_BEFORE_SAMPLING || index % SAMPLE_INTERVAL == 0) {
            int compressedLength = codec.compress(ByteBuffer.wrap(plain, 0, length), ByteBuffer.wrap(target));
            if (compressedLength < length) {
                incompressibleCount.set(0);
                return new PlaintextPiece(target, compressedLength, true);
            }
            incompressibleCount.incrementAndGet();
        }
        return new PlaintextPiece(plain, length, false);
    }
}
