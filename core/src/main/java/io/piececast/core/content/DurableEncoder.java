package io.piececast.core.content;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import io.piececast.core.chunk.ChunkSource;
import io.piececast.core.chunk.ContentPin;
import io.piececast.core.chunk.EncoderContext;
import io.piececast.core.chunk.PieceCipher;
import io.piececast.core.chunk.PieceEncoder;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.spi.StreamView;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stores a durable value. A piece that the previous version has too is hashed, but neither compressed nor stored again. */
public final class DurableEncoder implements PieceEncoder {
    private final EncoderContext context;
    private final Chunker chunker;
    private final OutlineCollector collector;
    private final @Nullable StoredPieces previous;
    private final Map<HashCode, Integer> previousIndexes;

    /** Both are set before the first piece is stored, so that a small value gets small buffers. */
    private @Nullable PayloadCodec codec;

    private @Nullable StoredPieces stored;

    /** {@code previous} is borrowed until the encoder ends. */
    public DurableEncoder(EncoderContext context, Chunker chunker, @Nullable StreamView previous) {
        this.context = context;
        this.chunker = chunker;
        this.collector = new OutlineCollector(chunker);
        ChunkedContent content = DurableStream.findContent(previous);
        this.previous = content == null ? null : content.stored;
        this.previousIndexes = content == null ? Map.of() : content.mapPieceHashes();
    }

    /** Returns how {@code stream} was cut, if this factory did that. */
    public static Optional<Chunker> findChunker(@Nullable StreamView stream) {
        return Optional.ofNullable(DurableStream.findContent(stream)).map(content -> content.index.chunker());
    }

    /** Writes all of {@code stream}. */
    public static void copy(StreamView stream, OutputStream out) throws IOException {
        OutlineCollector.copy(stream, stream.length(), out);
    }

    @Override
    public int[] split(int index, byte[] buffer, int length, boolean isEnd) {
        int[] offsets = collector.split(index, buffer, length, isEnd);
        if (index == 0) {
            int maxLength = PieceLayout.getMaxDurableLength(chunker.maxPieceSize(), length);
            codec = new PayloadCodec(context.codec(), maxLength);
            stored = new StoredPieces(context.storage(), context.secret(), codec);
            if (!isEnd || offsets[offsets.length - 1] < length) {
                context.shareWithHost(
                        stored.hostGroup(), PieceCipher.encryptedLength(maxLength + ContentPin.MAX_TRAILER_LENGTH));
            }
        }
        return offsets;
    }

    @Override
    public void store(int index, byte[] plain, int[] offsets) {
        StoredPieces target = requireNonNull(stored);
        Outline outline = collector.add(index, plain, offsets);
        Integer previousIndex = previous == null ? null : previousIndexes.get(outline.computePieceHash());
        if (previous == null || previousIndex == null || !target.tryShare(index, previous, previousIndex)) {
            target.putWhole(StoredPieces.HOST_STRIPE, index, 0, plain, outline);
        }
    }

    @Override
    public ChunkSource finish(long size) {
        ContentIndex index = collector.finish();
        StoredPieces pieces = requireNonNull(stored);
        long wireSize = 0;
        for (int pieceIndex = 0; pieceIndex < index.pieceCount(); pieceIndex++) {
            // An estimate, since a piece with duplicates is compressed again without them when it is sent.
            Outline outline = requireNonNull(index.getOutline(pieceIndex));
            long storedLength = pieces.getEncryptedLength(pieceIndex);
            long duplicateLength = outline.sumLengths(index.getDuplicates(pieceIndex));
            wireSize += storedLength - storedLength * duplicateLength / (outline.pieceLength() + 1);
        }
        ContentPin pin = new ContentPin(
                index.pieceCount(),
                chunker.chunkSize(),
                requireNonNull(index.root()).computeDigest());
        return new DurableSource(
                new PieceLayout(chunker.maxPieceSize(), size, wireSize, pin),
                new ChunkedContent(index, requireNonNull(codec), pieces, null),
                null);
    }

    @Override
    public void abort() {
        if (stored != null) {
            stored.dropAll(true);
        }
    }
}
