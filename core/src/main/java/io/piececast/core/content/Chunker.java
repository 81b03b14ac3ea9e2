package io.piececast.core.content;

import io.piececast.core.chunk.ContentPin;
import io.piececast.core.chunk.PieceSink;
import io.piececast.runtime.crypto.GearHash;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Cuts a stream by its content, as FastCDC does: into chunks, the unit of reuse, and those into pieces, the unit of
 * transfer. An edit changes only the chunks and the pieces around it.
 *
 * @param maxPieceSize twice the mean size of a piece
 * @param chunkSize the mean size of a chunk, a power of 2. A chunk has from half to 4 times as many bytes.
 */
public record Chunker(int maxPieceSize, int chunkSize) {
    private static final int DEFAULT_CHUNK_SIZE = 8 << 10;
    private static final int MAX_CHUNK_SIZE = 256 << 10;

    /** Larger values get larger chunks, so that their hashes take about 10 MiB. */
    private static final int TARGET_CHUNK_COUNT = 1 << 18;

    private static final int MIN_MEAN_PIECE_SIZE = 64 << 10;
    private static final int MAX_MEAN_PIECE_SIZE = 256 << 10;
    private static final int MIN_CHUNKS_PER_MEAN_PIECE = ContentPin.MIN_CHUNKS_PER_MAX_PIECE / 2;

    /**
     * Returns the sizes that suit a value.
     *
     * @param preferredPieceSize the mean size of a piece that suits the swarm
     * @param configuredPieceSize the most bytes in a piece, if the user has set that
     */
    public static Chunker choose(OptionalLong size, int preferredPieceSize, Optional<Integer> configuredPieceSize) {
        long share = Long.highestOneBit(Math.max(1, 2 * (size.orElse(0) / TARGET_CHUNK_COUNT) - 1));
        int chunkSize = Math.clamp(share, DEFAULT_CHUNK_SIZE, MAX_CHUNK_SIZE);
        // A value of one piece is sent whole, so one that may be small gets smaller pieces.
        int maxMeanPieceSize = size.isPresent() ? MAX_MEAN_PIECE_SIZE : MAX_MEAN_PIECE_SIZE / 2;
        int meanPieceSize = Math.max(
                Math.clamp(preferredPieceSize, MIN_MEAN_PIECE_SIZE, maxMeanPieceSize),
                MIN_CHUNKS_PER_MEAN_PIECE * chunkSize);
        int maxPieceSize = configuredPieceSize.orElse(2 * meanPieceSize);
        return new Chunker(
                maxPieceSize,
                Math.min(chunkSize, Integer.highestOneBit(maxPieceSize / ContentPin.MIN_CHUNKS_PER_MAX_PIECE)));
    }

    /** Returns whether this can replace {@code ideal} at little cost, so that a feed's versions are cut alike. */
    public boolean isCloseTo(Chunker ideal) {
        return Math.max(chunkSize, ideal.chunkSize) <= 2 * Math.min(chunkSize, ideal.chunkSize)
                && Math.max(maxPieceSize, ideal.maxPieceSize) <= 4 * Math.min(maxPieceSize, ideal.maxPieceSize);
    }

    /** As {@link PieceSink#split}. A stream that fits one piece stays one, which needs no root index. */
    int[] split(int index, byte[] buffer, int length, boolean isEnd) {
        int[] offsets = new int[ContentPin.MAX_CHUNKS_PER_PIECE + 1];
        int minPieceSize = maxPieceSize / 4;
        int count = 0;
        boolean isCut;
        do {
            int start = offsets[count];
            int maxEnd = start + 4 * chunkSize;
            int end = GearHash.findBoundary(buffer, start + chunkSize / 2, Math.min(length, maxEnd), chunkSize / 2);
            if (end == length && end < maxEnd && !isEnd) {
                break;
            }
            offsets[++count] = end;
            // Each byte past the minimum has the same chance to end the piece.
            isCut = end >= minPieceSize
                    && !(index == 0 && isEnd)
                    && GearHash.hashPrecedingBytes(buffer, end) % minPieceSize < end - start;
        } while (!isCut && offsets[count] < length && count < ContentPin.MAX_CHUNKS_PER_PIECE);
        return Arrays.copyOf(offsets, count + 1);
    }
}
