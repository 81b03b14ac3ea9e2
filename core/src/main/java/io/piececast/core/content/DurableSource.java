package io.piececast.core.content;

import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastException;
import io.piececast.core.chunk.ChunkSource;
import io.piececast.core.chunk.EvictingStorage;
import io.piececast.core.chunk.FetchPlan;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.chunk.PieceCipher;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.core.chunk.PlaintextPiece;
import io.piececast.core.chunk.Secret;
import io.piececast.spi.BlockLease;
import io.piececast.spi.RetainedStream;
import io.piececast.spi.StreamView;
import io.piececast.spi.support.ByteArrayPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The pieces of a durable value. Each is checked against the token's digest before it is stored or relayed. If the format
 * has a view of its files, pieces are dropped soon after it has read them, and are built again from the files for peers.
 */
public final class DurableSource implements ChunkSource {
    private static final int MAX_STRIPE_BYTES = 16 << 20;
    private static final int MAX_PIECES_PER_STRIPE = 32;
    private static final int MAX_COMPRESSION_RATIO = 8;

    /** This many stripes behind the reader are kept for peers that lag. */
    private static final int RECENT_STRIPES = 2;

    private final PieceLayout layout;
    private final long stripeBytes;
    private final ChunkedContent content;
    private final ContentIndex index;
    private final PayloadCodec codec;
    private final StoredPieces stored;

    /** Null at the origin. */
    private final @Nullable DeltaPlanner planner;

    private final AtomicInteger readCount = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean hasPrivatePieces;

    /** Takes over a reference to {@code content}. */
    DurableSource(PieceLayout layout, ChunkedContent content, @Nullable DeltaPlanner planner) {
        this.layout = layout;
        // In plain bytes, so that a stripe takes about the same space however well the value compresses.
        this.stripeBytes = Math.min(MAX_STRIPE_BYTES, (long) MAX_PIECES_PER_STRIPE * layout.pieceSize())
                * Math.clamp(layout.size() / layout.wireSize(), 1, MAX_COMPRESSION_RATIO);
        this.content = content;
        this.index = content.index;
        this.codec = content.codec;
        this.stored = requireNonNull(content.stored);
        this.planner = planner;
    }

    static DurableSource createEmpty(EvictingStorage storage, Secret secret, PieceLayout layout, ReadOptions options) {
        Chunker chunker = new Chunker(layout.pieceSize(), layout.requirePin().chunkSize());
        PayloadCodec codec =
                new PayloadCodec(options.codec(), PieceLayout.getMaxDurableLength(layout.pieceSize(), layout.size()));
        ChunkedContent content = new ChunkedContent(
                new ContentIndex(chunker, layout.pieceCount()),
                codec,
                new StoredPieces(storage, secret, codec),
                options.view());
        return new DurableSource(layout, content, new DeltaPlanner(layout, content, options));
    }

    /** Returns whether the format's files stand in for the pieces. Non-blocking. */
    public boolean hasView() {
        return content.view() != null;
    }

    /** Returns whether all pieces can be built from the files, for peers or for the next version. Non-blocking. */
    public boolean isServedByView() {
        StreamView view = content.view();
        return view != null && view.length() >= layout.size() && index.root() != null;
    }

    /** The format has ended. {@code completeView} replaces its growing one, if it has given both. Non-blocking. */
    public void onValueRead(@Nullable StreamView completeView) {
        if (completeView != null && hasView()) {
            content.setView(completeView);
        }
        if (isServedByView()) {
            requireNonNull(planner).releaseBases();
        }
    }

    /** Drops the recent pieces too, if {@link #isServedByView}. */
    public void dropPieces() {
        stored.dropAll(false);
    }

    /**
     * Returns the stream, unless this source is closed or incomplete. Non-blocking.
     *
     * @param onClose runs when the stream is closed
     */
    public Optional<RetainedStream> retainStream(Manifest.Plugins plugins, Runnable onClose) {
        boolean isComplete = hasView() ? isServedByView() : planner == null || readCount.get() == layout.pieceCount();
        return isComplete && content.tryRetain()
                ? Optional.of(new DurableStream(plugins, content, onClose))
                : Optional.empty();
    }

    @Override
    public PieceLayout layout() {
        return layout;
    }

    @Override
    public ByteArrayPool buffers() {
        return codec.buffers();
    }

    @Override
    public EvictingStorage.Group hostGroup() {
        return stored.hostGroup();
    }

    @Override
    public boolean addFromHost(int pieceIndex) {
        return stored.addFromHost(pieceIndex);
    }

    @Override
    public boolean storesForHost() {
        return !hasView() && !hasPreviousVersion();
    }

    @Override
    public boolean hasPrivatePieces() {
        return hasPrivatePieces;
    }

    @Override
    public boolean hasPreviousVersion() {
        return planner != null && planner.hasBases();
    }

    @Override
    public boolean isPlanningBlocking() {
        return requireNonNull(planner).isBlocking();
    }

    @Override
    public boolean needsNewPlan() {
        return requireNonNull(planner).hasLostBases();
    }

    @Override
    public FetchPlan planFetch(BitSet present, Runnable onProgress) {
        try {
            return requireNonNull(planner).planNext(present, readCount.get(), onProgress);
        } catch (IOException e) {
            throw new BroadcastException("Cannot look for local copies to build on: " + e, e);
        }
    }

    @Override
    public long getMask(int pieceIndex) {
        return requireNonNull(planner).getMask(pieceIndex);
    }

    @Override
    public Arrival accept(int pieceIndex, long mask, ByteBuffer encrypted) {
        int flags = PieceCipher.getFlags(encrypted);
        PlaintextPiece encoded = codec.decrypt(stored.cipher(), pieceIndex, encrypted);
        if (encoded == null) {
            return Arrival.CORRUPT;
        }
        RootIndex root = index.root();
        boolean isRootSlice = (flags & PieceCipher.ROOT) != 0;
        if (isRootSlice || mask == ROOT || root == null) {
            return isRootSlice && mask == ROOT && requireNonNull(planner).addRootSlice(pieceIndex, encoded.asBuffer())
                    ? Arrival.ACCEPTED
                    : Arrival.UNUSABLE;
        }
        Payload payload = codec.decode(encoded);
        if (payload == null) {
            return Arrival.CORRUPT;
        }
        Outline outline = payload.computeOutline();
        if (outline.pieceLength() != root.getLength(pieceIndex)
                || !outline.computePieceHash().equals(root.getHash(pieceIndex))) {
            return Arrival.CORRUPT;
        }
        long needed = mask == WHOLE ? outline.fullMask() & ~payload.duplicates() : mask;
        if ((needed & ~payload.present()) != 0) {
            return Arrival.UNUSABLE;
        }
        index.setOutline(pieceIndex, outline, payload.duplicates());
        if (mask != 0) {
            boolean isShareable = storesForHost() && (flags & PieceCipher.REENCRYPTED) == 0;
            if (!isShareable) {
                hasPrivatePieces = true;
            }
            int stripeNumber = isShareable ? StoredPieces.HOST_STRIPE : getStripeNumber(pieceIndex);
            stored.put(stripeNumber, pieceIndex, encrypted, outline, payload.present());
        }
        if (mask == 0 || payload.present() != outline.fullMask()) {
            buffers().release(payload.bytes());
            return Arrival.ACCEPTED;
        }
        return new Arrival(Verdict.ACCEPTED, new PlaintextPiece(payload.bytes(), outline.pieceLength(), false));
    }

    @Override
    public @Nullable PlaintextPiece load(
            int pieceIndex, @Nullable PlaintextPiece verified, @Nullable ByteBuffer destination) {
        PlaintextPiece piece = verified != null ? verified : content.read(pieceIndex, WHOLE);
        if (planner == null) {
            return piece;
        }
        if (piece == null) {
            stored.remove(pieceIndex);
            planner.onPieceLost(pieceIndex);
            return null;
        }
        index.setLength(pieceIndex, piece.length());
        StreamView view = content.view();
        if (view != null) {
            dropOldStripes(Math.min(index.getOffset(pieceIndex), view.length()));
        } else if (planner.dependsOnBases(pieceIndex)) {
            detachFromBases(pieceIndex, piece, planner.findMatch(pieceIndex));
        }
        if (readCount.accumulateAndGet(pieceIndex + 1, Math::max) == layout.pieceCount() && view == null) {
            planner.releaseBases();
        }
        return piece;
    }

    @Override
    public Optional<BlockLease> lease(int pieceIndex, long mask, boolean inMemoryOnly) {
        if (mask == ROOT) {
            return Optional.ofNullable(index.root()).map(root -> leaseRootSlice(root, pieceIndex));
        }
        Outline outline = inMemoryOnly ? index.getOutline(pieceIndex) : content.getOutline(pieceIndex);
        if (outline == null) {
            return Optional.empty();
        }
        long duplicates = index.getDuplicates(pieceIndex);
        long present = outline.fullMask() & (mask == WHOLE ? ~duplicates : mask);
        Optional<BlockLease> asStored = stored.lease(pieceIndex, present, inMemoryOnly);
        if (asStored.isPresent() || (inMemoryOnly && present != 0)) {
            return asStored;
        }
        PlaintextPiece piece = content.read(pieceIndex, present);
        if (piece == null) {
            return Optional.empty();
        }
        PlaintextPiece encoded = codec.encode(pieceIndex, piece.bytes(), outline, present, duplicates);
        buffers().release(piece.bytes());
        return Optional.of(codec.encrypt(stored.cipher(), pieceIndex, PieceCipher.REENCRYPTED, encoded));
    }

    @Override
    public void close(Executor executor) {
        if (closed.compareAndSet(false, true)) {
            hostGroup().scheduleRemoval(content::release, executor);
        }
    }

    private int getStripeNumber(int pieceIndex) {
        return hasView() ? (int) (index.getOffset(pieceIndex) / stripeBytes) : 0;
    }

    private void dropOldStripes(long coveredLength) {
        int endStripe = (int) (coveredLength / stripeBytes) - RECENT_STRIPES;
        if (endStripe > 0 && index.root() != null) {
            // A piece belongs to the stripe of its first byte.
            stored.dropBelow(endStripe, index.findPieceAt(endStripe * stripeBytes - 1) + 1);
        }
    }

    /** A value with no files must stay readable after its bases are gone. */
    private void detachFromBases(int pieceIndex, PlaintextPiece piece, DeltaPlanner.@Nullable Match match) {
        Outline outline = requireNonNull(index.getOutline(pieceIndex));
        StoredPieces earlier = match == null ? null : match.base().stored;
        if (!stored.hasChunks(pieceIndex, outline.fullMask())
                && (match == null || earlier == null || !stored.tryShare(pieceIndex, earlier, match.index()))) {
            stored.putWhole(0, pieceIndex, PieceCipher.REENCRYPTED, piece.bytes(), outline);
        }
    }

    private BlockLease leaseRootSlice(RootIndex root, int sliceIndex) {
        ByteBuffer slice = root.getSlice(sliceIndex, layout.pieceSize());
        byte[] target = new byte[PieceCipher.encryptedLength(slice.remaining())];
        int flags = PieceCipher.ROOT | PieceCipher.REENCRYPTED;
        return BlockLease.of(stored.cipher().encrypt(sliceIndex, flags, slice, target), () -> {});
    }
}
