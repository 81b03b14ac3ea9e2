package io.piececast.core.content;

import io.piececast.core.chunk.PieceSink;
import java.nio.ByteBuffer;

/**
 * A decrypted and decompressed piece of a durable value, which may omit chunks.
 *
 * @param bytes a pooled buffer, with each present chunk at its offset in the piece
 * @param offsets as {@link PieceSink#split} returns them
 * @param present the mask of the chunks that it has
 * @param duplicates the mask of the chunks that, by the sender's claim, the value has earlier too
 * @param omittedHashes the hashes of the chunks that are not present, in order
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Payload(byte[] bytes, int[] offsets, long present, long duplicates, byte[] omittedHashes) {
    long fullMask() {
        return Outline.createFullMask(offsets.length - 1);
    }

    int pieceLength() {
        return offsets[offsets.length - 1];
    }

    Outline computeOutline() {
        return new Outline(offsets, bytes, present, ByteBuffer.wrap(omittedHashes));
    }
}
