package io.piececast.core.chunk;

import java.nio.ByteBuffer;

/** The first {@code length} of {@code bytes} are a piece's content, which may be compressed. */
@SuppressWarnings("ArrayRecordComponent") // It wraps a pooled buffer, and is never compared.
public record PlaintextPiece(byte[] bytes, int length, boolean compressed) {
    /** The content was written to the reader's own array. */
    static final PlaintextPiece IN_PLACE = new PlaintextPiece(new byte[0], 0, false);

    public ByteBuffer asBuffer() {
        return ByteBuffer.wrap(bytes, 0, length);
    }
}
