package io.piececast.spi.support;

import io.piececast.spi.BlockLease;
import io.piececast.spi.Connection;
import io.piececast.spi.Connection.SendResult;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The frames that a {@link Connection} has accepted and not yet written, with back pressure. Any thread may {@link #offer}
 * and {@link #close}. One writer thread calls {@link #poll}, writes the frame and then calls {@link #complete}.
 *
 * <p>The queue is full from 256 KiB of incomplete frames, and writable again at half of that.
 */
public final class SendQueue {
    private static final int HIGH_WATERMARK_BYTES = 256 << 10;
    private static final int LOW_WATERMARK_BYTES = HIGH_WATERMARK_BYTES / 2;

    /** Counted for each frame, so that the number of tiny frames is bounded too. */
    private static final int FRAME_OVERHEAD_BYTES = 64;

    private static final ByteBuffer EMPTY_BODY = ByteBuffer.allocate(0);

    /**
     * An accepted frame. The writer may advance the positions of its buffers.
     *
     * @param head the first bytes, never empty
     * @param body the bytes of {@code lease}, or an empty buffer
     * @param lease closed by {@link SendQueue#complete}
     * @param length the bytes in {@code head} and {@code body} when the frame was offered
     */
    public record QueuedFrame(
            ByteBuffer head, ByteBuffer body, @Nullable BlockLease lease, int length) {
        /** Returns the number of bytes left in both buffers. */
        public int remaining() {
            return head.remaining() + body.remaining();
        }
    }

    private final Queue<QueuedFrame> frames = new ArrayDeque<>();
    private final Runnable wakeWriter;
    private long pendingBytes;
    private volatile boolean senderBlocked;
    private volatile boolean closed;

    /**
     * Creates an open queue.
     *
     * @param wakeWriter runs when {@link #peek} stops being null, and at the first {@link #close}. It runs under the
     *     queue's lock, so never after {@link #discard}, and must not block.
     */
    public SendQueue(Runnable wakeWriter) {
        this.wakeWriter = wakeWriter;
    }

    /** Implements {@link Connection#send}, with the same ownership and failures. */
    public SendResult offer(ByteBuffer head, @Nullable BlockLease lease) {
        ByteBuffer body = lease == null ? EMPTY_BODY : lease.bytes();
        long length = (long) head.remaining() + body.remaining();
        if (!head.hasRemaining() || length > Connection.MAX_FRAME_SIZE) {
            throw new IllegalArgumentException("A frame needs a non-empty head and at most " + Connection.MAX_FRAME_SIZE
                    + " bytes, but its head has " + head.remaining() + " and its body " + body.remaining());
        }
        synchronized (this) {
            if (closed) {
                return SendResult.CLOSED;
            }
            if (pendingBytes >= HIGH_WATERMARK_BYTES) {
                senderBlocked = true;
                return SendResult.FULL;
            }
            pendingBytes += length + FRAME_OVERHEAD_BYTES;
            frames.add(new QueuedFrame(head, body, lease, (int) length));
            if (frames.size() == 1) {
                wakeWriter.run();
            }
            return SendResult.SENT;
        }
    }

    /** Returns the frame that {@link #poll} would remove. */
    public synchronized @Nullable QueuedFrame peek() {
        return frames.peek();
    }

    /** Removes the oldest frame, if any. It counts against the bound until it is passed to {@link #complete}. */
    public synchronized @Nullable QueuedFrame poll() {
        return frames.poll();
    }

    /** Closes the lease of a polled frame that has been written or dropped. Call it once for each. */
    public void complete(QueuedFrame frame) {
        synchronized (this) {
            pendingBytes -= frame.length() + FRAME_OVERHEAD_BYTES;
        }
        if (frame.lease() != null) {
            frame.lease().close();
        }
    }

    /** Returns true once after {@link SendResult#FULL}, when the open queue has drained to its low watermark. */
    public boolean pollWritable() {
        if (!senderBlocked) {
            return false;
        }
        synchronized (this) {
            senderBlocked = pendingBytes > LOW_WATERMARK_BYTES;
            return !senderBlocked && !closed;
        }
    }

    /** Returns whether every accepted frame is complete. */
    public synchronized boolean isDrained() {
        return pendingBytes == 0;
    }

    /** Rejects further frames. Those already accepted remain to be written. */
    public synchronized void close() {
        if (!closed) {
            closed = true;
            wakeWriter.run();
        }
    }

    /** Returns whether {@link #close} or {@link #discard} has been called. */
    public boolean isClosed() {
        return closed;
    }

    /** Rejects further frames, and completes those not yet polled. A lease that fails to close is logged. */
    public void discard() {
        synchronized (this) {
            closed = true;
        }
        for (QueuedFrame frame; (frame = poll()) != null; ) {
            try {
                complete(frame);
            } catch (RuntimeException e) {
                System.getLogger("io.piececast").log(System.Logger.Level.WARNING, "Cannot close a frame's lease", e);
            }
        }
    }
}
