package io.piececast.core.content;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import io.piececast.core.chunk.ChunkSource;
import io.piececast.core.chunk.FetchPlan;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.spi.LocalCopyFinder;
import io.piececast.spi.StreamView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a receiver fetches of a durable value. First comes the root index. If there is local data to build on,
 * pieces with a known hash are taken from there, and the outlines of the others show which of their chunks are missing.
 * Thread-safe; {@link #planNext} is for one thread at a time.
 */
final class DeltaPlanner {
    /** A smaller value arrives sooner whole than after a round trip for its outline. */
    private static final int MIN_DELTA_SIZE = 32 << 10;

    /** If this many outlines of many more show nothing to reuse, the others are not fetched. */
    private static final int SAMPLE_SIZE = 32;

    private static final int MIN_COUNT_FOR_SAMPLING = 8 * SAMPLE_SIZE;

    /** If less than 1 byte in this many can be reused, one fetch for the whole host saves more. */
    private static final int MIN_REUSE_DIVISOR = 16;

    /** Bounds the hashing of a local copy that is much larger than the value, as a multiple of the value's size. */
    private static final int MAX_BASE_FACTOR = 16;

    private enum Step {
        START,
        ROOT,
        SAMPLE,
        OUTLINES,
        CONTENT
    }

    /** A piece that equals one of a base. */
    record Match(ChunkedContent base, int index) {}

    private final PieceLayout layout;
    private final ChunkedContent content;
    private final AtomicLongArray masks;
    private final Map<Integer, Match> matches = new ConcurrentHashMap<>();
    private final BitSet sample = new BitSet();
    private volatile Step step = Step.START;
    private volatile @Nullable StreamView previous;
    private volatile @Nullable LocalCopyFinder finder;
    private volatile boolean hasLostBases;

    /** Guarded by this monitor, as is {@link #rootBytes}. */
    private final BitSet missingSlices = new BitSet();

    private byte[] rootBytes = {};

    DeltaPlanner(PieceLayout layout, ChunkedContent content, ReadOptions options) {
        this.layout = layout;
        this.content = content;
        this.masks = new AtomicLongArray(layout.pieceCount());
        this.previous = layout.size() >= MIN_DELTA_SIZE ? options.previous() : null;
        this.finder = layout.pieceCount() > 1 ? options.finder() : null;
        resetMasks();
    }

    boolean hasBases() {
        return previous != null || !content.bases().isEmpty();
    }

    boolean hasLostBases() {
        return hasLostBases;
    }

    boolean isBlocking() {
        return step != Step.START || (layout.pieceCount() == 1 && previous != null);
    }

    long getMask(int index) {
        return switch (step) {
            case ROOT -> ChunkSource.ROOT;
            case SAMPLE, OUTLINES -> 0;
            // 0 marks a piece that needs nothing, but may be pushed all the same.
            case START, CONTENT -> masks.get(index) == 0 ? ChunkSource.WHOLE : masks.get(index);
        };
    }

    /** Returns whether reading the piece takes chunks from a base. */
    boolean dependsOnBases(int index) {
        return !content.bases().isEmpty() && masks.get(index) != ChunkSource.WHOLE;
    }

    @Nullable
    Match findMatch(int index) {
        return matches.get(index);
    }

    /** Copies a slice of the root index, or returns false if it has the wrong length. */
    synchronized boolean addRootSlice(int sliceIndex, ByteBuffer slice) {
        ByteBuffer target = RootIndex.getSlice(rootBytes, sliceIndex, layout.pieceSize());
        boolean fits = target.remaining() == slice.remaining();
        if (fits) {
            target.put(slice);
            missingSlices.clear(sliceIndex);
        }
        return fits;
    }

    /** A read of the piece has failed. All of its chunks are requested from now on, even if they are said to be duplicates. */
    void onPieceLost(int index) {
        if (dependsOnBases(index)) {
            hasLostBases = true;
            releaseBases();
            resetMasks();
        }
        Outline outline = content.index.getOutline(index);
        masks.set(index, outline == null ? ChunkSource.WHOLE : outline.fullMask());
    }

    void releaseBases() {
        previous = null;
        content.setBases(List.of());
        matches.clear();
    }

    /** As {@link ChunkSource#planFetch}. {@code readCount} pieces have been read, and no longer need a base. */
    FetchPlan planNext(BitSet present, int readCount, Runnable onProgress) throws IOException {
        if (content.index.root() == null) {
            BitSet slices = loadRoot();
            if (!slices.isEmpty()) {
                return planIndexStep(Step.ROOT, slices);
            }
            findBases(onProgress);
        }
        if (content.bases().isEmpty() || step == Step.CONTENT) {
            return planRemainder(present, readCount);
        }
        BitSet unknown = new BitSet();
        for (int index = 0; index < layout.pieceCount(); index++) {
            unknown.set(index, !present.get(index) && content.index.getOutline(index) == null);
        }
        if (sample.isEmpty() && unknown.cardinality() >= MIN_COUNT_FOR_SAMPLING) {
            int[] indexes = unknown.stream().toArray();
            for (long i = 0; i < SAMPLE_SIZE; i++) {
                sample.set(indexes[(int) ((2 * i + 1) * indexes.length / (2 * SAMPLE_SIZE))]);
            }
            return planIndexStep(Step.SAMPLE, sample);
        }
        if (!unknown.isEmpty() && (sample.isEmpty() || sample.stream().anyMatch(this::hasReusableChunk))) {
            return planIndexStep(Step.OUTLINES, unknown);
        }
        return planDelta(present);
    }

    /** Sets the root index if that is complete, and otherwise returns the slices that it lacks. */
    private synchronized BitSet loadRoot() {
        if (layout.pieceCount() == 1) {
            content.index.setRoot(RootIndex.ofOnlyPiece(layout));
        } else if (step == Step.START) {
            rootBytes = new byte[RootIndex.getEncodedLength(layout)];
            missingSlices.set(0, Math.ceilDiv(rootBytes.length, layout.pieceSize()));
        } else if (missingSlices.isEmpty()) {
            content.index.setRoot(RootIndex.decode(rootBytes, layout));
            rootBytes = new byte[0];
        }
        return (BitSet) missingSlices.clone();
    }

    private FetchPlan planIndexStep(Step next, BitSet needed) {
        step = next;
        BitSet present = (BitSet) needed.clone();
        present.flip(0, layout.pieceCount());
        return new FetchPlan(FetchPlan.Kind.INDEX, present, 0);
    }

    private void findBases(Runnable onProgress) throws IOException {
        RootIndex root = requireNonNull(content.index.root());
        List<StreamView> views = new ArrayList<>();
        StreamView previousVersion = previous;
        if (previousVersion != null) {
            views.add(previousVersion);
        }
        LocalCopyFinder copyFinder = finder;
        finder = null;
        if (copyFinder != null) {
            views.addAll(copyFinder.findCopies(root.copyHead()));
        }
        List<ChunkedContent> bases = new ArrayList<>();
        for (StreamView view : views) {
            if (matches.size() < layout.pieceCount()) {
                bases.add(toContent(view, onProgress));
                matchPieces(root, bases.getLast());
            }
        }
        content.setBases(List.copyOf(bases));
        previous = null;
    }

    private ChunkedContent toContent(StreamView view, Runnable onProgress) {
        Chunker chunker = content.index.chunker();
        ChunkedContent known = DurableStream.findContent(view);
        if (known != null && known.index.chunker().equals(chunker)) {
            return known;
        }
        return new ChunkedContent(
                OutlineCollector.indexView(view, MAX_BASE_FACTOR * layout.size(), chunker, onProgress),
                content.codec.withMaxPieceLength(chunker.maxPieceSize()),
                null,
                view);
    }

    private void matchPieces(RootIndex root, ChunkedContent base) {
        Map<HashCode, Integer> baseIndexes = base.mapPieceHashes();
        for (int index = 0; index < layout.pieceCount(); index++) {
            Integer baseIndex = baseIndexes.get(root.getHash(index));
            if (baseIndex != null && content.index.getOutline(index) == null) {
                matches.put(index, new Match(base, baseIndex));
                content.index.setOutline(index, requireNonNull(base.getOutline(baseIndex)), 0);
            }
        }
    }

    private boolean hasReusableChunk(int index) {
        Outline outline = content.index.getOutline(index);
        return outline != null && content.findInBases(outline) != 0;
    }

    private FetchPlan planDelta(BitSet present) {
        BitSet available = (BitSet) present.clone();
        long reusedBytes = 0;
        for (int index = present.nextClearBit(0);
                index < layout.pieceCount();
                index = present.nextClearBit(index + 1)) {
            Outline outline = content.index.getOutline(index);
            long found = outline == null ? 0 : content.findInBases(outline);
            if (outline != null && found != 0) {
                masks.set(index, outline.fullMask() & ~found & ~content.index.getDuplicates(index));
                available.set(index, masks.get(index) == 0);
                reusedBytes += outline.sumLengths(found);
            }
        }
        step = Step.CONTENT;
        boolean prefersHost = content.view() == null
                && requireNonNull(content.stored).hostGroup().isSharingEnabled()
                && reusedBytes < layout.size() / MIN_REUSE_DIVISOR;
        if (reusedBytes == 0 || prefersHost) {
            releaseBases();
            resetMasks();
            return new FetchPlan(FetchPlan.Kind.CONTENT, present, 0);
        }
        return new FetchPlan(FetchPlan.Kind.CONTENT, available, reusedBytes);
    }

    private FetchPlan planRemainder(BitSet present, int readCount) {
        if (hasLostBases) {
            hasLostBases = false;
            for (int index = present.nextSetBit(readCount); index >= 0; index = present.nextSetBit(index + 1)) {
                Outline outline = content.index.getOutline(index);
                long needed = outline == null ? 0 : outline.fullMask() & ~content.index.getDuplicates(index);
                present.set(index, requireNonNull(content.stored).hasChunks(index, needed));
            }
        }
        step = Step.CONTENT;
        return new FetchPlan(FetchPlan.Kind.CONTENT, present, 0);
    }

    private void resetMasks() {
        for (int index = 0; index < masks.length(); index++) {
            masks.set(index, ChunkSource.WHOLE);
        }
    }
}
