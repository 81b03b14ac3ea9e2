package io.piececast.core.chunk;

import io.piececast.StoreFullException;
import io.piececast.spi.BlockLease;
import io.piececast.spi.support.ByteArrayPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Verifies, stores and reads back the pieces of a {@link PieceSet}. Thread-safe. A method may do I/O, and so needs the
 * protocol lock to be free, unless it is marked as non-blocking.
 *
 * <p>A <i>mask</i> selects the chunks of a durable value's piece, one bit each. 0 selects only their lengths and hashes.
 */
public interface ChunkSource {
    /** The mask for all of a piece, apart from chunks that the value has earlier too. */
    long WHOLE = -1;

    /** In place of a mask: the index is that of a slice of the root index. */
    long ROOT = -2;

    enum Verdict {
        ACCEPTED,
        /** It is authentic, but not what was requested. */
        UNUSABLE,
        CORRUPT
    }

    /** {@code plaintext} is the piece's content if the reader could use it now, which saves decrypting it again. */
    record Arrival(Verdict verdict, @Nullable PlaintextPiece plaintext) {
        public static final Arrival ACCEPTED = new Arrival(Verdict.ACCEPTED, null);
        public static final Arrival UNUSABLE = new Arrival(Verdict.UNUSABLE, null);
        public static final Arrival CORRUPT = new Arrival(Verdict.CORRUPT, null);
    }

    /** Non-blocking. */
    PieceLayout layout();

    /** Returns the pool that the plaintexts come from. Non-blocking. */
    ByteArrayPool buffers();

    /** Returns the group that the host's other JVMs may fill and read. Non-blocking. */
    EvictingStorage.Group hostGroup();

    /** Returns whether the {@link #hostGroup} has a piece, which can be read from then on. */
    default boolean addFromHost(int index) {
        return hostGroup().contains(index);
    }

    /** Returns whether fetched pieces go to the {@link #hostGroup}. Non-blocking. */
    default boolean storesForHost() {
        return true;
    }

    /** Returns whether any fetched piece has bypassed the {@link #hostGroup}. Non-blocking. */
    default boolean hasPrivatePieces() {
        return false;
    }

    /** Returns whether it has local data to build on, which it tries before the host. Non-blocking. */
    default boolean hasPreviousVersion() {
        return false;
    }

    /** Returns whether {@link #planFetch} may do I/O or take long. Non-blocking. */
    default boolean isPlanningBlocking() {
        return false;
    }

    /** Returns whether a failed {@link #load} has made the last plan obsolete. Non-blocking. */
    default boolean needsNewPlan() {
        return false;
    }

    /**
     * Returns the next step, once the previous one is complete. For one thread at a time.
     *
     * @param present the pieces that readers take as present, which is transferred
     * @param onProgress called during long work, which it may end by throwing
     */
    default FetchPlan planFetch(BitSet present, Runnable onProgress) {
        return new FetchPlan(FetchPlan.Kind.CONTENT, present, 0);
    }

    /** Returns what to request of a piece that the current plan lacks. Non-blocking. */
    default long getMask(int index) {
        return WHOLE;
    }

    /**
     * Verifies and stores a borrowed response to a request for {@code mask}.
     *
     * @throws StoreFullException if it does not fit
     */
    Arrival accept(int index, long mask, ByteBuffer encrypted);

    /**
     * Returns a present piece's plain bytes for the reader, or null if they are lost or corrupt.
     *
     * @param verified what {@link #accept} returned for it, if that was kept
     * @param destination if the piece is written to it, the result is {@link PlaintextPiece#IN_PLACE}
     */
    @Nullable
    PlaintextPiece load(int index, @Nullable PlaintextPiece verified, @Nullable ByteBuffer destination)
            throws IOException;

    /** Returns an encrypted piece for a peer, or nothing if it is lost, or if {@code inMemoryOnly} and that takes I/O. */
    Optional<BlockLease> lease(int index, long mask, boolean inMemoryOnly);

    /** Removes the pieces on {@code executor}. Non-blocking; idempotent. */
    void close(Executor executor);
}
