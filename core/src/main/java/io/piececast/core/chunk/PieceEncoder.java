package io.piececast.core.chunk;

/** A sink that compresses, encrypts and stores an origin's pieces. It ends with {@link #finish} or {@link #abort}. */
public interface PieceEncoder extends PieceSink {
    /** Returns the stored pieces, once a {@link PieceWriter} has finished. */
    ChunkSource finish(long size);

    /** Removes what was stored. */
    void abort();
}
