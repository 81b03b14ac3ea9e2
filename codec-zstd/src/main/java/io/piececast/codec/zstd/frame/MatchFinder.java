package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.FrameFormat.RECENT_OFFSET_COUNT;
import static io.piececast.codec.zstd.frame.LittleEndian.getLong;

import java.util.Arrays;

/** Finds matches greedily, at the previous offset or by a hash of 6 bytes. Not thread-safe. */
final class MatchFinder {
    private static final int IGNORED_BITS = 2 * Byte.SIZE;
    private static final long HASH_MULTIPLIER = 0x9E3779B97F4A7C15L;

    /** The predefined table has no code for much larger offsets. */
    private static final int MAX_OFFSET = 1 << 27;

    /** The step grows by one for each 128 bytes without a match. */
    private static final int SKIP_SHIFT = 7;

    private final int[] indexesByHash;
    private final int hashShift;
    private int frameStart;

    MatchFinder(int hashLog) {
        indexesByHash = new int[1 << hashLog];
        hashShift = Long.SIZE - hashLog;
    }

    void startFrame(int start) {
        frameStart = start;
        Arrays.fill(indexesByHash, start);
    }

    /** Fills {@code sequences} with the block {@code [start, end)}. Its matches may start in earlier blocks. */
    void findSequences(byte[] source, int start, int end, SequenceBuffer sequences) {
        sequences.clear();
        int literalStart = start;
        // No offset is carried between blocks, since a decoder does not see those of a block that stays raw.
        int previousOffset = 0;
        for (int index = start; index < end - Long.BYTES; ) {
            long word = getLong(source, index);
            int hash = computeHash(word);
            int offset = index - indexesByHash[hash];
            indexesByHash[hash] = index;
            if (previousOffset > 0 && (int) getLong(source, index + 1 - previousOffset) == (int) (word >>> Byte.SIZE)) {
                offset = previousOffset;
                index++;
            } else if (offset == 0
                    || offset > MAX_OFFSET
                    || (getLong(source, index - offset) ^ word) << IGNORED_BITS != 0) {
                index += 1 + ((index - literalStart) >> SKIP_SHIFT);
                continue;
            } else {
                index = extendBackwards(source, index, offset, literalStart);
            }
            int matchLength = measureMatch(source, index, offset, end);
            int literalLength = index - literalStart;
            boolean isRepeat = offset == previousOffset && literalLength > 0;
            sequences.addLiterals(source, literalStart, literalLength);
            sequences.addSequence(literalLength, isRepeat ? 1 : offset + RECENT_OFFSET_COUNT, matchLength);
            previousOffset = offset;
            index += matchLength;
            literalStart = index;
            if (index < end - Long.BYTES) {
                indexesByHash[computeHash(getLong(source, index - 2))] = index - 2;
            }
        }
        sequences.addLiterals(source, literalStart, end - literalStart);
    }

    private int computeHash(long word) {
        return (int) (((word << IGNORED_BITS) * HASH_MULTIPLIER) >>> hashShift);
    }

    private int extendBackwards(byte[] source, int index, int offset, int literalStart) {
        int start = index;
        while (start > literalStart && start - offset > frameStart && source[start - 1] == source[start - 1 - offset]) {
            start--;
        }
        return start;
    }

    private static int measureMatch(byte[] source, int start, int offset, int end) {
        int index = start;
        for (; index <= end - Long.BYTES; index += Long.BYTES) {
            long difference = getLong(source, index) ^ getLong(source, index - offset);
            if (difference != 0) {
                return index - start + Long.numberOfTrailingZeros(difference) / Byte.SIZE;
            }
        }
        while (index < end && source[index] == source[index - offset]) {
            index++;
        }
        return index - start;
    }
}
