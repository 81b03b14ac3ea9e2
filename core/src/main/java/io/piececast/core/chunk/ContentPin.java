package io.piececast.core.chunk;

import com.google.common.hash.HashCode;
import io.piececast.runtime.crypto.Sha256;

/**
 * What a token adds for a durable value, which is cut by content.
 *
 * @param chunkSize the mean size of a chunk, a power of 2
 * @param digest the SHA-256 of the root index, or the hash of the only piece
 */
public record ContentPin(int pieceCount, int chunkSize, HashCode digest) {
    public static final int HASH_LENGTH = Sha256.HASH_LENGTH;

    /** One less than the bits of a mask, so that negative masks can have other meanings. */
    public static final int MAX_CHUNKS_PER_PIECE = Long.SIZE - 1;

    /** Bounds what a piece carries beside its content: each chunk's length and hash, two masks and a count. */
    public static final int MAX_TRAILER_LENGTH =
            MAX_CHUNKS_PER_PIECE * (Integer.BYTES + HASH_LENGTH) + 2 * Long.BYTES + 1;

    public static final int MIN_CHUNKS_PER_MAX_PIECE = 8;
    private static final int MIN_CHUNK_SIZE = PieceLayout.MIN_PIECE_SIZE / MIN_CHUNKS_PER_MAX_PIECE;

    /** Throws {@link IllegalArgumentException} unless a value of {@code size} bytes can have been cut so. */
    void validate(int pieceSize, long size) {
        if (Integer.bitCount(chunkSize) != 1
                || chunkSize < MIN_CHUNK_SIZE
                || chunkSize > pieceSize / MIN_CHUNKS_PER_MAX_PIECE
                || pieceCount < Math.max(1, Math.ceilDiv(size, pieceSize))
                || pieceCount > Math.min(PieceLayout.MAX_PIECES, size / chunkSize + 1)
                || digest.bits() != HASH_LENGTH * Byte.SIZE) {
            throw new IllegalArgumentException(this + " does not fit size " + size + " and pieceSize " + pieceSize);
        }
    }
}
