package io.piececast.core.content;

import com.google.common.hash.HashCode;
import io.piececast.core.chunk.ContentPin;
import io.piececast.core.chunk.PieceSink;
import io.piececast.runtime.crypto.Sha256;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The lengths and the SHA-256 hashes of one piece's chunks. Immutable. */
final class Outline {
    private static final int HASH_LENGTH = ContentPin.HASH_LENGTH;

    private final int[] offsets;
    private final byte[] hashes;

    /**
     * Hashes the {@code present} chunks of {@code piece}.
     *
     * @param offsets as {@link PieceSink#split} returns them; transferred
     * @param otherHashes the hashes of the other chunks, in order
     */
    Outline(int[] offsets, byte[] piece, long present, ByteBuffer otherHashes) {
        this.offsets = offsets;
        this.hashes = new byte[chunkCount() * HASH_LENGTH];
        for (int chunk = 0; chunk < chunkCount(); chunk++) {
            if (contains(present, chunk)) {
                System.arraycopy(computeHash(chunk, piece), 0, hashes, chunk * HASH_LENGTH, HASH_LENGTH);
            } else {
                otherHashes.get(hashes, chunk * HASH_LENGTH, HASH_LENGTH);
            }
        }
    }

    static boolean contains(long mask, int chunk) {
        return ((mask >>> chunk) & 1) != 0;
    }

    static long createFullMask(int chunkCount) {
        return (1L << chunkCount) - 1;
    }

    int chunkCount() {
        return offsets.length - 1;
    }

    long fullMask() {
        return createFullMask(chunkCount());
    }

    int offset(int chunk) {
        return offsets[chunk];
    }

    int length(int chunk) {
        return offsets[chunk + 1] - offsets[chunk];
    }

    int pieceLength() {
        return offsets[chunkCount()];
    }

    int sumLengths(long mask) {
        int sum = 0;
        for (int chunk = 0; chunk < chunkCount(); chunk++) {
            sum += contains(mask, chunk) ? length(chunk) : 0;
        }
        return sum;
    }

    /** Returns the hash that identifies the piece: that of its chunks' offsets and hashes. */
    HashCode computePieceHash() {
        ByteBuffer encoded = ByteBuffer.allocate(offsets.length * Integer.BYTES + hashes.length);
        encoded.asIntBuffer().put(offsets);
        encoded.put(offsets.length * Integer.BYTES, hashes);
        return HashCode.fromBytes(Sha256.computeHash(encoded.array(), 0, encoded.capacity()));
    }

    long getHashPrefix(int chunk) {
        return ByteBuffer.wrap(hashes).getLong(chunk * HASH_LENGTH);
    }

    void writeHash(int chunk, ByteBuffer target) {
        target.put(hashes, chunk * HASH_LENGTH, HASH_LENGTH);
    }

    boolean isEqual(int chunk, Outline other, int otherChunk) {
        return length(chunk) == other.length(otherChunk) && hasHash(chunk, other.hashes, otherChunk * HASH_LENGTH);
    }

    /** Returns whether {@code piece} has the right bytes at that chunk's offset. */
    boolean verify(int chunk, byte[] piece) {
        return hasHash(chunk, computeHash(chunk, piece), 0);
    }

    private byte[] computeHash(int chunk, byte[] piece) {
        return Sha256.computeHash(piece, offsets[chunk], length(chunk));
    }

    private boolean hasHash(int chunk, byte[] hash, int offset) {
        return Arrays.equals(
                hashes, chunk * HASH_LENGTH, (chunk + 1) * HASH_LENGTH, hash, offset, offset + HASH_LENGTH);
    }
}
