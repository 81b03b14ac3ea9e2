package io.piececast.core.chunk;

import io.piececast.BroadcastException;
import io.piececast.spi.Claim;
import io.piececast.spi.support.ByteArrayPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One copy of a broadcast's pieces, which the network fills and readers wait on. Thread-safe. It does no I/O while it
 * holds its monitor, so methods that are not marked as blocking may be called under the protocol lock.
 */
public final class PieceSet {
    private static final int READ_AHEAD_BYTES = 16 << 20;
    private static final int HOST_POLL_MILLIS = 2;
    private static final int CLAIM_POLL_MILLIS = 200;

    enum WaitResult {
        READY,
        /** The piece is still missing, but the fetch makes progress. */
        PROGRESS,
        /** No other JVM of the host fetches, so this one must. */
        CLAIMED
    }

    private final ChunkSource source;
    private final PieceLayout layout;
    private final BitSet present = new BitSet();
    private final BitSet awaited = new BitSet();
    private final BitSet corrupt = new BitSet();

    /** Verification decrypts a piece. Those that the reader needs soon are kept, so that they are decrypted only once. */
    private final Map<Integer, PlaintextPiece> readAhead = new HashMap<>();

    /** Guards {@link #sharePending}, and is held during I/O. */
    private final Object shareLock = new Object();

    private boolean sharePending;
    private volatile @Nullable Claim claim;
    private volatile boolean overtaken;
    private boolean followsHost;
    private long progressCount;
    private int readIndex;
    private int readerCount;
    private @Nullable BroadcastException failure;

    /** With {@code isComplete} it is the origin's, and otherwise a receiver's empty set. */
    public PieceSet(ChunkSource source, boolean isComplete) {
        this.source = source;
        this.layout = source.layout();
        present.set(0, isComplete ? layout.pieceCount() : 0);
        // Fetching one piece is faster than sharing it.
        sharePending = !isComplete && layout.pieceCount() > 1;
    }

    /** Returns a pool that has room for the pieces that are read ahead. */
    public static ByteArrayPool createPool(int bufferLength) {
        return new ByteArrayPool(READ_AHEAD_BYTES + 8L * bufferLength);
    }

    public PieceLayout layout() {
        return layout;
    }

    public ChunkSource source() {
        return source;
    }

    /** Lets the host's other JVMs fill and read a receiver's set. Call it before the first read. Blocking; idempotent. */
    public void shareWithHost() {
        synchronized (shareLock) {
            if (sharePending && !source.hasPreviousVersion()) {
                claim = source.hostGroup()
                        .share(layout.maxEncryptedLength(), layout.size(), true)
                        .orElse(null);
                sharePending = false;
                followHost();
            }
        }
    }

    public boolean isShared() {
        return claim != null;
    }

    /** Returns whether another JVM of the host had taken over the fetch, and made progress, at the last poll. */
    public boolean isOvertaken() {
        return overtaken;
    }

    /** Makes readers of a shared set poll the host for pieces, and claim the fetch if it stalls. */
    public synchronized void followHost() {
        followsHost = isShared();
        notifyAll();
    }

    public synchronized boolean isFollowingHost() {
        return followsHost;
    }

    public synchronized int presentCount() {
        return present.cardinality();
    }

    public synchronized boolean hasReaders() {
        return readerCount > 0;
    }

    /**
     * Returns the next step of the fetch, or nothing if the readers follow the host from now on. For one thread at a time.
     * Blocking if {@link ChunkSource#isPlanningBlocking}.
     */
    public Optional<FetchPlan> planFetch() {
        boolean hadPreviousVersion = source.hasPreviousVersion();
        FetchPlan plan = source.planFetch(copyPresent(), new ProgressReporter());
        if (!plan.isContent()) {
            return Optional.of(plan);
        }
        synchronized (this) {
            present.clear();
            present.or(plan.present());
            notifyAll();
        }
        if (hadPreviousVersion && plan.reusedBytes() == 0 && plan.present().isEmpty() && source.storesForHost()) {
            shareWithHost();
        }
        synchronized (this) {
            return followsHost ? Optional.empty() : Optional.of(plan);
        }
    }

    /** As {@link ChunkSource#accept}. Blocking. */
    public ChunkSource.Verdict verifyAndStore(int index, long mask, ByteBuffer encrypted) {
        ChunkSource.Arrival arrival = source.accept(index, mask, encrypted);
        if (arrival.verdict() == ChunkSource.Verdict.ACCEPTED) {
            boolean isComplete = mask != ChunkSource.ROOT && mask != 0 && addPiece(index, arrival.plaintext());
            reportProgress();
            Claim hostClaim = claim;
            if (isComplete && hostClaim != null && source.hasPrivatePieces()) {
                // The host's other JVMs must fetch the pieces that a peer has encrypted again.
                hostClaim.release();
            }
        }
        return arrival.verdict();
    }

    /** Fails readers with the first {@code reason} given, and removes the pieces on {@code cleanupExecutor}. */
    public void close(BroadcastException reason, Executor cleanupExecutor) {
        synchronized (this) {
            if (failure == null) {
                failure = reason;
            }
            readAhead.clear();
            notifyAll();
        }
        source.close(cleanupExecutor);
    }

    /** Returns why this set was closed, if it was. */
    public synchronized Optional<BroadcastException> failure() {
        return Optional.ofNullable(failure);
    }

    public synchronized void throwIfClosed() {
        if (failure != null) {
            throw failure;
        }
    }

    synchronized void addReader() {
        readerCount++;
        readIndex = 0;
    }

    synchronized void removeReader() {
        if (--readerCount == 0) {
            readAhead.clear();
        }
    }

    /** Returns whether {@link #await} would return at once. */
    synchronized boolean isReady(int index) {
        return failure != null || present.get(index);
    }

    WaitResult await(int index) throws InterruptedException {
        while (true) {
            synchronized (this) {
                readIndex = index;
                if (isReady(index)) {
                    return WaitResult.READY;
                }
                awaited.set(index);
                if (followsHost) {
                    break;
                }
                long countBefore = progressCount;
                wait(CLAIM_POLL_MILLIS);
                if (progressCount != countBefore) {
                    return isReady(index) ? WaitResult.READY : WaitResult.PROGRESS;
                }
            }
            Claim hostClaim = claim;
            overtaken = hostClaim != null && hostClaim.isOvertaken();
        }
        return pollHost(index);
    }

    /** Adds all pieces that the host has, and gives up the claim if this JVM will add none for it. Blocking. */
    void addHostPieces() {
        BitSet excluded;
        synchronized (this) {
            excluded = (BitSet) corrupt.clone();
        }
        BitSet found = new BitSet();
        for (int index = 0; index < layout.pieceCount(); index++) {
            found.set(index, !excluded.get(index) && source.addFromHost(index));
        }
        Claim hostClaim = claim;
        if (hostClaim != null && !source.storesForHost()) {
            claim = null;
            hostClaim.release();
        }
        synchronized (this) {
            found.andNot(corrupt);
            present.or(found);
            notifyAll();
        }
    }

    /** As {@link ChunkSource#load}, for a piece that is ready. After a null result it is missing. */
    @Nullable
    PlaintextPiece take(int index, @Nullable ByteBuffer destination) throws IOException {
        PlaintextPiece verified;
        synchronized (this) {
            throwIfClosed();
            verified = readAhead.remove(index);
        }
        PlaintextPiece plaintext = source.load(index, verified, destination);
        if (plaintext == null) {
            synchronized (this) {
                throwIfClosed();
                present.clear(index);
                corrupt.set(index);
                awaited.set(index);
            }
        }
        return plaintext;
    }

    private synchronized BitSet copyPresent() {
        return (BitSet) present.clone();
    }

    /** Returns whether that has completed a durable value. */
    private synchronized boolean addPiece(int index, @Nullable PlaintextPiece plaintext) {
        present.set(index);
        corrupt.clear(index);
        if (plaintext != null) {
            long aheadBytes = (long) (index - readIndex) * layout.meanPieceSize();
            boolean isNeededSoon =
                    awaited.get(index) || (readerCount > 0 && aheadBytes >= 0 && aheadBytes < READ_AHEAD_BYTES);
            if (failure != null || !isNeededSoon || readAhead.putIfAbsent(index, plaintext) != null) {
                source.buffers().release(plaintext.bytes());
            }
        }
        if (awaited.get(index)) {
            awaited.clear(index);
            notifyAll();
        }
        progressCount++;
        return layout.isDurable() && present.nextClearBit(0) == layout.pieceCount();
    }

    private void reportProgress() {
        synchronized (this) {
            progressCount++;
        }
        Claim hostClaim = claim;
        if (hostClaim != null) {
            hostClaim.progress();
            overtaken = hostClaim.isOvertaken();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The reader loops, and an early return only polls sooner.
    private WaitResult pollHost(int index) throws InterruptedException {
        boolean isCorrupt;
        synchronized (this) {
            isCorrupt = corrupt.get(index);
        }
        if (!isCorrupt && source.addFromHost(index)) {
            synchronized (this) {
                present.set(index);
                return WaitResult.READY;
            }
        }
        Claim hostClaim = claim;
        boolean isClaimed = hostClaim == null || hostClaim.tryTake();
        synchronized (this) {
            if (isClaimed) {
                followsHost = false;
                overtaken = false;
                return WaitResult.CLAIMED;
            }
            wait(HOST_POLL_MILLIS);
            return WaitResult.PROGRESS;
        }
    }

    /** No lambda, which a new JVM's first read would have to link. */
    private final class ProgressReporter implements Runnable {
        @Override
        public void run() {
            throwIfClosed();
            reportProgress();
        }
    }
}
