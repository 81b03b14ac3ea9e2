package io.piececast.core.chunk;

import io.piececast.BroadcastException;
import io.piececast.StoreFullException;
import io.piececast.config.Units;
import io.piececast.spi.support.ByteArrayPool;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Splits a stream into pieces, which a {@link PieceSink} takes in parallel with the writing. For one thread, which ends
 * with {@link #finish} or {@link #abort}.
 */
public final class PieceWriter extends OutputStream {
    private static final int INITIAL_BUFFER_SIZE = 2 << 10;
    private static final int MAX_QUEUED_BYTES = 8 << 20;

    private final PieceSink sink;
    private final Executor sinkExecutor;
    private final int pieceSize;
    private final long maxSize;
    private final Runnable beforePiece;
    private final ByteArrayPool buffers;
    private final Phaser pendingPieces = new Phaser(1);
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private byte[] buffer;
    private int length;
    private int index;
    private long submittedSize;

    /**
     * @param sinkExecutor runs every task that it is given, if need be on the calling thread
     * @param pieceSize the most bytes in a piece
     * @param beforePiece runs on the writing thread before a piece is submitted, and may throw to prevent that
     */
    public PieceWriter(PieceSink sink, Executor sinkExecutor, int pieceSize, long maxSize, Runnable beforePiece) {
        this.beforePiece = beforePiece;
        this.sink = sink;
        this.sinkExecutor = sinkExecutor;
        this.pieceSize = pieceSize;
        this.maxSize = maxSize;
        this.buffers = new ByteArrayPool(2L * (MAX_QUEUED_BYTES + pieceSize));
        this.buffer = new byte[Math.min(pieceSize, INITIAL_BUFFER_SIZE)];
    }

    /** Throws {@link StoreFullException} if a value of {@code size} bytes exceeds a limit. */
    public void checkSizeLimits(long size) {
        if (size > maxSize) {
            throw new StoreFullException("This value has at least " + Units.formatSize(size) + ", past the limit of "
                    + Units.formatSize(maxSize) + ". Raise piececast.value.max.size, which by default is"
                    + " piececast.store.memory plus piececast.store.disk.");
        }
        if (size > (long) pieceSize * PieceLayout.MAX_PIECES || index >= PieceLayout.MAX_PIECES) {
            throw new StoreFullException("This value needs more than " + PieceLayout.MAX_PIECES + " pieces of "
                    + Units.formatSize(pieceSize) + ". Raise piececast.block.size.");
        }
    }

    @Override
    public void write(int b) {
        if (length == buffer.length) {
            growOrSubmitPiece();
        }
        buffer[length++] = (byte) b;
    }

    @Override
    public void write(byte[] source, int offset, int count) {
        Objects.checkFromIndexSize(offset, count, source.length);
        for (int done = 0; done < count; ) {
            if (length == buffer.length) {
                growOrSubmitPiece();
            }
            int step = Math.min(count - done, buffer.length - length);
            System.arraycopy(source, offset + done, buffer, length, step);
            length += step;
            done += step;
        }
    }

    /** Returns once the sink has taken every piece. */
    public void finish() {
        do {
            submitPiece(true);
        } while (length > 0);
        pendingPieces.arriveAndAwaitAdvance();
        throwIfFailed();
    }

    /** Returns once no call of the sink is under way. */
    public void abort() {
        failure.compareAndSet(null, new CancellationException());
        pendingPieces.arriveAndAwaitAdvance();
    }

    /** Throws the failure of storing a piece, which a serializer may have wrapped or swallowed. */
    public void throwIfFailed() {
        Throwable cause = failure.get();
        if (cause instanceof BroadcastException known) {
            throw known;
        }
        if (cause != null) {
            throw new BroadcastException("A piece could not be compressed and stored: " + cause, cause);
        }
    }

    /** Returns the number of bytes written so far. */
    public long size() {
        return submittedSize + length;
    }

    private void growOrSubmitPiece() {
        if (buffer.length < pieceSize) {
            buffer = Arrays.copyOf(buffer, (int) Math.min(pieceSize, 8L * buffer.length));
        } else {
            submitPiece(false);
        }
    }

    private void submitPiece(boolean isEnd) {
        beforePiece.run();
        try {
            checkSizeLimits(size());
        } catch (StoreFullException e) {
            failure.compareAndSet(null, e);
        }
        throwIfFailed();
        byte[] piece = buffer;
        int pieceIndex = index++;
        int[] offsets = sink.split(pieceIndex, piece, length, isEnd);
        int pieceLength = offsets[offsets.length - 1];
        submittedSize += pieceLength;
        length -= pieceLength;
        boolean isLast = isEnd && length == 0;
        if (!isLast) {
            buffer = buffers.acquire(pieceSize);
            System.arraycopy(piece, pieceLength, buffer, 0, length);
        }
        if (isLast || (long) pendingPieces.getRegisteredParties() * pieceSize > MAX_QUEUED_BYTES) {
            store(pieceIndex, piece, offsets);
        } else {
            pendingPieces.register();
            sinkExecutor.execute(() -> {
                store(pieceIndex, piece, offsets);
                pendingPieces.arriveAndDeregister();
            });
        }
    }

    private void store(int pieceIndex, byte[] piece, int[] offsets) {
        try {
            if (failure.get() == null) {
                sink.store(pieceIndex, piece, offsets);
                buffers.release(piece);
            }
        } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
        }
    }
}
