package io.piececast.codec.zstd.frame;

import java.util.Arrays;

/** The literals and sequences of one block, before entropy coding. Not thread-safe. */
final class SequenceBuffer {
    private static final int INITIAL_CAPACITY = 1 << 10;

    final byte[] literals = new byte[FrameFormat.MAX_BLOCK_BYTES];
    int literalCount;
    int[] literalLengths = new int[INITIAL_CAPACITY];
    int[] offsetValues = new int[INITIAL_CAPACITY];
    int[] matchLengths = new int[INITIAL_CAPACITY];
    int sequenceCount;

    void clear() {
        literalCount = 0;
        sequenceCount = 0;
    }

    void addLiterals(byte[] source, int offset, int length) {
        System.arraycopy(source, offset, literals, literalCount, length);
        literalCount += length;
    }

    void addSequence(int literalLength, int offsetValue, int matchLength) {
        if (sequenceCount == literalLengths.length) {
            literalLengths = Arrays.copyOf(literalLengths, 2 * sequenceCount);
            offsetValues = Arrays.copyOf(offsetValues, 2 * sequenceCount);
            matchLengths = Arrays.copyOf(matchLengths, 2 * sequenceCount);
        }
        literalLengths[sequenceCount] = literalLength;
        offsetValues[sequenceCount] = offsetValue;
        matchLengths[sequenceCount++] = matchLength;
    }
}
