package io.piececast.core.content;

import static java.util.Objects.requireNonNull;

import io.piececast.core.chunk.ChunkSource;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.chunk.PlaintextPiece;
import io.piececast.spi.RetainedStream;
import io.piececast.spi.StreamView;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A durable value's stream, from its pieces or its files. As a base, one with an index needs no hashing. Thread-safe. */
public final class DurableStream implements RetainedStream {
    private record DecodedPiece(int index, PlaintextPiece piece) {}

    private final Manifest.Plugins plugins;
    private final long length;
    private final @Nullable StreamView view;
    private final Runnable onClose;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable ChunkedContent content;

    /** The piece in which the last read ended. Guarded by this monitor. */
    private @Nullable DecodedPiece last;

    /** Takes over a reference to {@code content}. */
    DurableStream(Manifest.Plugins plugins, ChunkedContent content, Runnable onClose) {
        this.plugins = plugins;
        this.length = content.index.getOffset(content.index.pieceCount());
        this.view = content.view();
        this.content = content;
        this.onClose = onClose;
    }

    /** For files that this JVM did not fetch, and so has no index of. */
    public DurableStream(Manifest.Plugins plugins, StreamView view, Runnable onClose) {
        this.plugins = plugins;
        this.length = view.length();
        this.view = view;
        this.onClose = onClose;
    }

    /** Returns the format's view behind {@code stream}, if it has one. */
    public static Optional<StreamView> findView(@Nullable StreamView stream) {
        return Optional.ofNullable(stream instanceof DurableStream durable ? durable.view : null);
    }

    static @Nullable ChunkedContent findContent(@Nullable StreamView stream) {
        return stream instanceof DurableStream durable ? durable.content : null;
    }

    @Override
    public String format() {
        return plugins.format();
    }

    @Override
    public String serializer() {
        return plugins.serializer();
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public void read(long offset, ByteBuffer target) throws IOException {
        if (offset < 0 || target.remaining() > length - offset) {
            throw new EOFException(target.remaining() + " bytes at offset " + offset + " exceed length " + length);
        }
        ChunkedContent source = content;
        if (closed.get()) {
            throw new IOException("The stream is closed");
        } else if (source != null) {
            readPieces(source, offset, target);
        } else {
            requireNonNull(view).read(offset, target);
        }
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            ChunkedContent former = content;
            content = null;
            if (former != null) {
                former.release();
            }
            onClose.run();
        }
    }

    private synchronized void readPieces(ChunkedContent source, long start, ByteBuffer target) throws IOException {
        for (long offset = start; target.hasRemaining(); ) {
            int index = source.index.findPieceAt(offset);
            DecodedPiece decoded = last;
            if (decoded == null || decoded.index != index) {
                last = null;
                if (decoded != null) {
                    source.codec.buffers().release(decoded.piece.bytes());
                }
                PlaintextPiece piece = source.read(index, ChunkSource.WHOLE);
                if (piece == null) {
                    throw new IOException("Piece " + index + " is lost or corrupt");
                }
                decoded = new DecodedPiece(index, piece);
            }
            int offsetInPiece = (int) (offset - source.index.getOffset(index));
            int count = Math.min(target.remaining(), decoded.piece.length() - offsetInPiece);
            target.put(decoded.piece.bytes(), offsetInPiece, count);
            offset += count;
            last = decoded;
        }
    }
}
