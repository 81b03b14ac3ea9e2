package io.piececast.core.chunk;

/** Decides where a {@link PieceWriter} cuts its stream, and takes the pieces. */
public interface PieceSink {
    /**
     * Returns the offsets that bound the chunks of the piece at the start of {@code buffer}: first 0, and last the piece's
     * length. Called in order, on the writing thread.
     *
     * @param length the maximum size of a piece, unless {@code isEnd}
     * @param isEnd whether the stream ends with these bytes
     */
    int[] split(int index, byte[] buffer, int length, boolean isEnd);

    /** Takes a borrowed piece. Called from several threads at once, in any order. */
    void store(int index, byte[] plain, int[] offsets);
}
