package io.piececast.codec.zstd;

import static io.piececast.codec.zstd.ZstdBackend.getArrayOffset;

import io.piececast.spi.support.ByteArrayPool;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes blocks in the format of {@link ZstdCodec}, raw, whole or in planes. For one thread at a time. */
@SuppressWarnings("ByteBufferBackingArray") // getArrayOffset() adds the offset.
final class BlockCompressor {
    private static final int BLOCKS_PER_TRIAL = 32;

    /** Covers the headers, and the fixed part of what each frame may add. */
    private static final int OVERHEAD_BYTES = 1 << 10;

    /** A shorter block has too few bytes to save for a backend to be worth loading. */
    private static final int MIN_COMPRESSED_LENGTH = 64;

    private final ZstdBackend backend;
    private final ByteArrayPool planeBuffers = new ByteArrayPool(ByteShuffle.MAX_POOLED_BYTES);
    private @Nullable RedundancyProbe probe;
    private EntropyEstimate trialEstimate = EntropyEstimate.NONE;
    private boolean planesWereSmaller;
    private int blocksSinceTrial;

    BlockCompressor(ZstdBackend backend) {
        this.backend = backend;
    }

    /** A frame grows by less than a byte in 256. */
    static int getMaxCompressedLength(int length) {
        return Math.addExact(length, length / 256 + OVERHEAD_BYTES);
    }

    int compress(ByteBuffer source, ByteBuffer target) {
        if (source.remaining() < MIN_COMPRESSED_LENGTH) {
            return writeRaw(source, target);
        }
        EntropyEstimate estimate = EntropyEstimate.of(source.array(), getArrayOffset(source), source.remaining());
        if (!estimate.showsRedundancy() && !probeFindsRedundancy(source)) {
            return writeRaw(source, target);
        }
        if (!estimate.isLikelyNumeric()) {
            return compressWhole(source, target);
        }
        if (estimate.isSimilarTo(trialEstimate) && ++blocksSinceTrial < BLOCKS_PER_TRIAL) {
            return planesWereSmaller ? compressPlanes(source, estimate, target) : compressWhole(source, target);
        }
        // Repeating numbers compress better unshuffled, which only a trial of both detects.
        int wholeLength = compressWhole(source, target);
        int planesLength = compressPlanes(source, estimate, target);
        trialEstimate = estimate;
        blocksSinceTrial = 0;
        planesWereSmaller = planesLength < wholeLength;
        return planesWereSmaller ? planesLength : compressWhole(source, target);
    }

    void close() {
        backend.close();
    }

    private boolean probeFindsRedundancy(ByteBuffer source) {
        if (probe == null) {
            probe = new RedundancyProbe();
        }
        return probe.findsRedundancy(source.array(), getArrayOffset(source), source.remaining());
    }

    private static int writeRaw(ByteBuffer source, ByteBuffer target) {
        return target.slice().put(ZstdCodec.RAW).put(source.slice()).position();
    }

    private int compressWhole(ByteBuffer source, ByteBuffer target) {
        ByteBuffer out = target.slice().put(ZstdCodec.WHOLE);
        return out.position() + backend.compress(source, out);
    }

    private int compressPlanes(ByteBuffer source, EntropyEstimate estimate, ByteBuffer target) {
        int length = ByteShuffle.getPlaneLength(source.remaining());
        byte[] split = planeBuffers.acquireAtLeast(ByteShuffle.PLANE_COUNT * length);
        ByteShuffle.split(source.array(), getArrayOffset(source), split, length);
        ByteBuffer out = target.slice().put(ZstdCodec.IN_PLANES).putInt(source.remaining());
        for (int planeIndex = 0; planeIndex < ByteShuffle.PLANE_COUNT; planeIndex++) {
            ByteBuffer plane = ByteBuffer.wrap(split, planeIndex * length, length);
            int storedLength = estimate.isNoise(planeIndex)
                    ? length
                    : backend.compressPlane(plane, out.slice().position(Integer.BYTES));
            if (storedLength < length) {
                out.putInt(storedLength).position(out.position() + storedLength);
            } else {
                out.putInt(length).put(plane);
            }
        }
        planeBuffers.release(split);
        return out.put(source.slice().position(ByteShuffle.PLANE_COUNT * length))
                .position();
    }
}
