package io.piececast.core.content;

import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** What is known of a durable value's pieces and chunks. At a receiver it fills as they arrive. Thread-safe. */
final class ContentIndex {
    private final Chunker chunker;
    private final AtomicLongArray offsets;
    private final AtomicLongArray duplicates;
    private final AtomicReferenceArray<@Nullable Outline> outlines;
    private final ChunkLookup lookup = new ChunkLookup();
    private volatile @Nullable RootIndex root;

    ContentIndex(Chunker chunker, int pieceCount) {
        this.chunker = chunker;
        this.offsets = new AtomicLongArray(pieceCount + 1);
        this.duplicates = new AtomicLongArray(pieceCount);
        this.outlines = new AtomicReferenceArray<>(pieceCount);
    }

    /** Returns the complete index of a stream that was cut here. */
    static ContentIndex of(Chunker chunker, List<Outline> outlines, byte[] head) {
        ContentIndex content = new ContentIndex(chunker, outlines.size());
        content.setRoot(RootIndex.of(outlines, head));
        for (int index = 0; index < outlines.size(); index++) {
            content.setOutline(index, outlines.get(index), content.lookup.add(outlines.get(index)));
        }
        return content;
    }

    Chunker chunker() {
        return chunker;
    }

    int pieceCount() {
        return outlines.length();
    }

    /** Returns null until it has arrived. A receiver that reads all pieces from its host never fetches it. */
    @Nullable
    RootIndex root() {
        return root;
    }

    void setRoot(RootIndex verified) {
        for (int index = 0; index < pieceCount(); index++) {
            setLength(index, verified.getLength(index));
        }
        root = verified;
    }

    /** Without the root, call it for each piece in order. */
    void setLength(int index, int length) {
        offsets.set(index + 1, offsets.get(index) + length);
    }

    /** Returns the piece's offset in the stream, or for {@link #pieceCount} the stream's length. */
    long getOffset(int index) {
        return offsets.get(index);
    }

    /** Returns the piece that holds a byte. All lengths must be known. */
    int findPieceAt(long offset) {
        int low = 0;
        for (int high = pieceCount() - 1; low < high; ) {
            int middle = (low + high + 1) >>> 1;
            if (offsets.get(middle) <= offset) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    @Nullable
    Outline getOutline(int index) {
        return outlines.get(index);
    }

    /** Returns the mask of the piece's chunks that are said to occur earlier too. */
    long getDuplicates(int index) {
        return duplicates.get(index);
    }

    void setOutline(int index, Outline outline, long duplicateMask) {
        duplicates.set(index, duplicateMask);
        outlines.set(index, outline);
    }

    /**
     * Returns the location of the first chunk with that content, or {@link ChunkLookup#ABSENT}. It searches at least the
     * pieces below {@code endIndex}, up to the first for which {@code outlineSource} returns null.
     */
    int findChunk(Outline outline, int chunk, int endIndex, IntFunction<@Nullable Outline> outlineSource) {
        synchronized (lookup) {
            for (Outline next;
                    lookup.pieceCount() < endIndex && (next = outlineSource.apply(lookup.pieceCount())) != null; ) {
                var _ = lookup.add(next);
            }
            return lookup.find(outline, chunk);
        }
    }
}
