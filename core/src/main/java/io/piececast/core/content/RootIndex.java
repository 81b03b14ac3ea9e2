package io.piececast.core.content;

import com.google.common.hash.HashCode;
import io.piececast.FetchException;
import io.piececast.core.chunk.ContentPin;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.runtime.crypto.Sha256;
import io.piececast.spi.LocalCopyFinder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * The list of a durable value's pieces, which a token's digest pins. Immutable.
 *
 * <p>Its bytes are each piece's length (32 bits) and hash, and then the head of the stream. A value of one piece has none
 * to send: the digest is that piece's hash.
 */
final class RootIndex {
    private static final int ENTRY_LENGTH = Integer.BYTES + ContentPin.HASH_LENGTH;

    private final byte[] bytes;
    private final int pieceCount;

    private RootIndex(byte[] bytes, int pieceCount) {
        this.bytes = bytes;
        this.pieceCount = pieceCount;
    }

    static RootIndex of(List<Outline> outlines, byte[] head) {
        ByteBuffer out = ByteBuffer.allocate(outlines.size() * ENTRY_LENGTH + head.length);
        for (Outline outline : outlines) {
            out.putInt(outline.pieceLength()).put(outline.computePieceHash().asBytes());
        }
        return new RootIndex(out.put(head).array(), outlines.size());
    }

    static RootIndex ofOnlyPiece(PieceLayout layout) {
        ByteBuffer out = ByteBuffer.allocate(ENTRY_LENGTH).putInt((int) layout.size());
        return new RootIndex(out.put(layout.requirePin().digest().asBytes()).array(), 1);
    }

    static int getEncodedLength(PieceLayout layout) {
        return layout.pieceCount() * ENTRY_LENGTH + (int) Math.min(layout.size(), LocalCopyFinder.HEAD_LENGTH);
    }

    /** Takes over {@code bytes}. Throws {@link FetchException} unless they are what {@code layout} pins. */
    static RootIndex decode(byte[] bytes, PieceLayout layout) {
        RootIndex root = new RootIndex(bytes, layout.pieceCount());
        boolean isValid = root.computeDigest().equals(layout.requirePin().digest());
        long size = 0;
        for (int index = 0; index < root.pieceCount; index++) {
            isValid &= root.getLength(index) > 0 && root.getLength(index) <= layout.pieceSize();
            size += root.getLength(index);
        }
        if (!isValid || size != layout.size()) {
            throw new FetchException("The content at the origin's address does not match the digest in the token."
                    + " Get a new token from the origin.");
        }
        return root;
    }

    /** Returns a view of one slice of an encoded index, which is empty past the end. */
    static ByteBuffer getSlice(byte[] bytes, int sliceIndex, int sliceLength) {
        int offset = (int) Math.min(bytes.length, (long) sliceIndex * sliceLength);
        return ByteBuffer.wrap(bytes, offset, Math.min(sliceLength, bytes.length - offset));
    }

    ByteBuffer getSlice(int sliceIndex, int sliceLength) {
        return getSlice(bytes, sliceIndex, sliceLength);
    }

    HashCode computeDigest() {
        return pieceCount == 1 ? getHash(0) : HashCode.fromBytes(Sha256.computeHash(bytes, 0, bytes.length));
    }

    int getLength(int index) {
        return ByteBuffer.wrap(bytes).getInt(index * ENTRY_LENGTH);
    }

    HashCode getHash(int index) {
        return HashCode.fromBytes(
                Arrays.copyOfRange(bytes, index * ENTRY_LENGTH + Integer.BYTES, (index + 1) * ENTRY_LENGTH));
    }

    byte[] copyHead() {
        return Arrays.copyOfRange(bytes, pieceCount * ENTRY_LENGTH, bytes.length);
    }
}
