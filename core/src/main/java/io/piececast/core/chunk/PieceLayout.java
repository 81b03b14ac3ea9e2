package io.piececast.core.chunk;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * How a value is split into pieces.
 *
 * @param pieceSize plain bytes in each piece but the last, or for a durable value the most in any
 * @param size plain bytes in all
 * @param wireSize encrypted bytes in all
 * @param pin null unless the value is durable: cut by content, and verified by hashes
 */
public record PieceLayout(
        int pieceSize, long size, long wireSize, @Nullable ContentPin pin) {
    public static final int MIN_PIECE_SIZE = 1 << 10;
    public static final int MAX_PIECE_SIZE = 64 << 20;
    public static final int MAX_PIECES = 1 << 22;

    public PieceLayout {
        if (pieceSize < MIN_PIECE_SIZE || pieceSize > MAX_PIECE_SIZE) {
            throw new IllegalArgumentException(
                    "pieceSize " + pieceSize + " is outside [" + MIN_PIECE_SIZE + ", " + MAX_PIECE_SIZE + "]");
        }
        if (size < 0 || size > (long) pieceSize * MAX_PIECES || wireSize <= 0) {
            throw new IllegalArgumentException(
                    "size " + size + " or wireSize " + wireSize + " is out of range for pieceSize " + pieceSize);
        }
        if (pin != null) {
            pin.validate(pieceSize, size);
        }
    }

    public PieceLayout(int pieceSize, long size, long wireSize) {
        this(pieceSize, size, wireSize, null);
    }

    /** Bounds the plain length of a durable value's pieces, and of the slices of its root index. */
    public static int getMaxDurableLength(int pieceSize, long size) {
        return (int) Math.min(pieceSize, 2 * size + 128);
    }

    /** An empty value still has one piece. */
    public int pieceCount() {
        return pin != null ? pin.pieceCount() : (int) Math.max(1, (size + pieceSize - 1) / pieceSize);
    }

    public boolean isDurable() {
        return pin != null;
    }

    public ContentPin requirePin() {
        return requireNonNull(pin);
    }

    public int meanPieceSize() {
        return pin != null ? (int) Math.max(MIN_PIECE_SIZE / 2, size / pin.pieceCount()) : pieceSize;
    }

    /** Not for a durable value. */
    public int plainLength(int index) {
        return (int) Math.min(pieceSize, size - (long) index * pieceSize);
    }

    public int maxEncryptedLength() {
        return PieceCipher.encryptedLength(
                pin != null ? getMaxDurableLength(pieceSize, size) + ContentPin.MAX_TRAILER_LENGTH : plainLength(0));
    }
}
