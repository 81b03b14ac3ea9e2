package io.piececast.codec.zstd;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Searches a whole block for what an {@link EntropyEstimate} misses: random bytes that repeat, and compressible bytes
 * between the sampled runs. Not thread-safe.
 */
final class RedundancyProbe {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long HASH_MULTIPLIER = 0x9E3779B97F4A7C15L;
    private static final int HASH_LOG = 15;

    /** The two strides are coprime, so they meet within any repeat of 15 * 16 + 8 bytes, whatever its distance. */
    private static final int INSERT_STRIDE = 15;

    private static final int LOOKUP_STRIDE = 16;

    /** A shorter block is read at every offset. */
    private static final int MIN_STRIDED_LENGTH = 8 << 10;

    /** Random bytes give a chi-square of 255, with a standard deviation of 23. */
    private static final double MAX_RANDOM_CHI_SQUARE = 400;

    /** A skew of this chi-square per sample would let an entropy coder save about 0.5%. */
    private static final double TOLERATED_SKEW = 0.05;

    /** Never cleared: each entry is checked against the block. */
    private final int[] offsetsByHash = new int[1 << HASH_LOG];

    /** Returns whether the block has a repeat of 8 bytes, or a skewed histogram. {@code length} is at least 8. */
    boolean findsRedundancy(byte[] block, int start, int length) {
        boolean isStrided = length >= MIN_STRIDED_LENGTH;
        int lastOffset = length - Long.BYTES;
        return isSkewed(insertWords(block, start, lastOffset, isStrided ? INSERT_STRIDE : 1))
                || findsRepeat(block, start, lastOffset, isStrided ? LOOKUP_STRIDE : 1);
    }

    /** Returns the histogram of the words' first bytes. */
    private int[] insertWords(byte[] block, int start, int lastOffset, int stride) {
        int[] counts = new int[256];
        for (int offset = 0; offset <= lastOffset; offset += stride) {
            long word = (long) WORD.get(block, start + offset);
            offsetsByHash[computeHash(word)] = offset;
            counts[(int) word & 0xFF]++;
        }
        return counts;
    }

    private boolean findsRepeat(byte[] block, int start, int lastOffset, int stride) {
        for (int offset = 0; offset <= lastOffset; offset += stride) {
            long word = (long) WORD.get(block, start + offset);
            int candidate = Math.min(offsetsByHash[computeHash(word)], lastOffset);
            if ((long) WORD.get(block, start + candidate) == word && candidate != offset) {
                return true;
            }
        }
        return false;
    }

    private static boolean isSkewed(int[] counts) {
        double sampleCount = 0;
        double squareSum = 0;
        for (int count : counts) {
            sampleCount += count;
            squareSum += (double) count * count;
        }
        double chiSquare = counts.length * squareSum / sampleCount - sampleCount;
        return chiSquare > MAX_RANDOM_CHI_SQUARE + TOLERATED_SKEW * sampleCount;
    }

    private static int computeHash(long word) {
        return (int) ((word * HASH_MULTIPLIER) >>> (Long.SIZE - HASH_LOG));
    }
}
