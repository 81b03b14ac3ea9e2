package io.piececast.core.content;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import io.piececast.core.chunk.PlaintextPiece;
import io.piececast.spi.StreamView;
import io.piececast.spi.support.RefCounted;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a durable value's chunks from wherever they are: the store, the unpacked files, other local data, or an earlier
 * offset of the value itself. Whatever comes from files is hashed first. Thread-safe; methods do I/O.
 */
final class ChunkedContent extends RefCounted {
    final ContentIndex index;
    final PayloadCodec codec;

    /** Null for local data that only serves as a base. */
    final @Nullable StoredPieces stored;

    private volatile @Nullable StreamView view;
    private volatile List<ChunkedContent> bases = List.of();

    ChunkedContent(ContentIndex index, PayloadCodec codec, @Nullable StoredPieces stored, @Nullable StreamView view) {
        this.index = index;
        this.codec = codec;
        this.stored = stored;
        this.view = view;
    }

    @Nullable
    StreamView view() {
        return view;
    }

    void setView(StreamView replacement) {
        view = replacement;
    }

    List<ChunkedContent> bases() {
        return bases;
    }

    /** The bases are not retained: reading one that was freed just fails. */
    void setBases(List<ChunkedContent> replacement) {
        bases = replacement;
    }

    /** Returns null if the piece has not arrived. One that came from the host is hashed only now. */
    @Nullable
    Outline getOutline(int pieceIndex) {
        if (index.getOutline(pieceIndex) == null && stored != null) {
            Payload payload = stored.load(pieceIndex);
            if (payload != null) {
                index.setOutline(pieceIndex, payload.computeOutline(), payload.duplicates());
                codec.buffers().release(payload.bytes());
            }
        }
        return index.getOutline(pieceIndex);
    }

    /** Returns the index of each piece by its hash. */
    Map<HashCode, Integer> mapPieceHashes() {
        Map<HashCode, Integer> indexes = new HashMap<>();
        RootIndex root = index.root();
        for (int pieceIndex = 0; pieceIndex < index.pieceCount(); pieceIndex++) {
            Outline outline = getOutline(pieceIndex);
            if (outline != null) {
                indexes.put(root != null ? root.getHash(pieceIndex) : outline.computePieceHash(), pieceIndex);
            }
        }
        return indexes;
    }

    /** Returns the mask of the chunks of {@code outline} that a base has. */
    long findInBases(Outline outline) {
        long found = 0;
        for (ChunkedContent base : bases) {
            for (int chunk = 0; chunk < outline.chunkCount(); chunk++) {
                found |=
                        base.findChunk(outline, chunk, base.index.pieceCount()) != ChunkLookup.ABSENT ? 1L << chunk : 0;
            }
        }
        return found;
    }

    /**
     * Returns a piece in a buffer of {@link #codec}, or null if any chunk of {@code mask} is lost. The bytes of other chunks
     * are undefined.
     */
    @Nullable
    PlaintextPiece read(int pieceIndex, long mask) {
        Payload payload = stored == null || mask == 0 ? null : stored.load(pieceIndex);
        if (payload != null && (mask & payload.fullMask() & ~payload.present()) == 0) {
            return new PlaintextPiece(payload.bytes(), payload.pieceLength(), false);
        }
        Outline outline = getOutline(pieceIndex);
        if (outline == null) {
            return null;
        }
        byte[] piece = payload != null ? payload.bytes() : codec.acquireBuffer();
        long present = payload != null ? payload.present() : 0;
        long missing = readFromView(pieceIndex, outline, mask & outline.fullMask() & ~present, piece);
        for (ChunkedContent base : bases) {
            missing = base.copyChunks(outline, missing, piece, base.index.pieceCount());
        }
        missing = copyChunks(outline, missing, piece, pieceIndex);
        missing = copyWithinPiece(outline, missing, (mask & ~missing) | present, piece);
        return missing == 0 ? new PlaintextPiece(piece, outline.pieceLength(), false) : null;
    }

    @Override
    protected void free() {
        bases = List.of();
        if (stored != null) {
            stored.dropAll(true);
        }
    }

    private int findChunk(Outline outline, int chunk, int endIndex) {
        return index.findChunk(outline, chunk, endIndex, this::getOutline);
    }

    /** This and the next two methods return the chunks that are still missing. */
    private long readFromView(int pieceIndex, Outline outline, long missing, byte[] piece) {
        StreamView source = view;
        long offset = index.getOffset(pieceIndex);
        if (missing == 0 || source == null || source.length() < offset + outline.pieceLength()) {
            return missing;
        }
        long remaining = missing;
        for (long unread = missing; unread != 0; ) {
            int start = Long.numberOfTrailingZeros(unread);
            int end = start + Long.numberOfTrailingZeros(~unread >>> start);
            unread &= -1L << end;
            int length = outline.offset(end) - outline.offset(start);
            try {
                source.read(offset + outline.offset(start), ByteBuffer.wrap(piece, outline.offset(start), length));
            } catch (IOException e) {
                System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot read a local chunk", e);
                break;
            }
            for (int chunk = start; chunk < end; chunk++) {
                remaining &= outline.verify(chunk, piece) ? ~(1L << chunk) : -1;
            }
        }
        return remaining;
    }

    /** Copies from the pieces of this content below {@code endIndex}, each of which is read once. */
    private long copyChunks(Outline outline, long missing, byte[] piece, int endIndex) {
        if (missing == 0) {
            return 0;
        }
        int[] locations = new int[outline.chunkCount()];
        Map<Integer, Long> masksBySource = new HashMap<>();
        for (int chunk = 0; chunk < locations.length; chunk++) {
            int location = Outline.contains(missing, chunk) ? findChunk(outline, chunk, endIndex) : ChunkLookup.ABSENT;
            locations[chunk] = location;
            if (location != ChunkLookup.ABSENT && ChunkLookup.getPieceIndex(location) < endIndex) {
                masksBySource.merge(
                        ChunkLookup.getPieceIndex(location), 1L << ChunkLookup.getChunk(location), (a, b) -> a | b);
            }
        }
        long remaining = missing;
        for (Map.Entry<Integer, Long> entry : masksBySource.entrySet()) {
            int sourceIndex = entry.getKey();
            PlaintextPiece source = read(sourceIndex, entry.getValue());
            if (source == null) {
                continue;
            }
            Outline sourceOutline = requireNonNull(index.getOutline(sourceIndex));
            for (int chunk = 0; chunk < locations.length; chunk++) {
                if (locations[chunk] != ChunkLookup.ABSENT
                        && ChunkLookup.getPieceIndex(locations[chunk]) == sourceIndex) {
                    int sourceOffset = sourceOutline.offset(ChunkLookup.getChunk(locations[chunk]));
                    System.arraycopy(source.bytes(), sourceOffset, piece, outline.offset(chunk), outline.length(chunk));
                    remaining &= ~(1L << chunk);
                }
            }
            codec.buffers().release(source.bytes());
        }
        return remaining;
    }

    private static long copyWithinPiece(Outline outline, long missing, long filled, byte[] piece) {
        long remaining = missing;
        for (int chunk = 0; chunk < outline.chunkCount(); chunk++) {
            for (int earlier = 0; earlier < chunk && Outline.contains(remaining, chunk); earlier++) {
                if (Outline.contains(filled, earlier) && outline.isEqual(chunk, outline, earlier)) {
                    System.arraycopy(
                            piece, outline.offset(earlier), piece, outline.offset(chunk), outline.length(chunk));
                    remaining &= ~(1L << chunk);
                }
            }
        }
        return remaining;
    }
}
