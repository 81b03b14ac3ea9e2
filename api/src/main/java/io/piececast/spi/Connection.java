package io.piececast.spi;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One end of a {@link Transport}'s two-way connection. Safe to call from any thread; no method blocks. */
public interface Connection {
    /** The largest frame that a transport must carry: a piece of 64 MiB and its overhead. */
    int MAX_FRAME_SIZE = 65 << 20;

    /** The result of {@link #send}. */
    enum SendResult {
        /** The frame was queued. It arrives unless the connection is lost. */
        SENT,
        /** The frame was rejected, because the send queue is full. {@code onWritable} or {@code onClose} follows. */
        FULL,
        /** The frame was rejected, because the connection is closed. */
        CLOSED
    }

    /**
     * Offers one frame: the remaining bytes of {@code head}, at least one, followed by those of {@code body}. An empty
     * send queue accepts a frame of any size; beyond that, the queue is bounded.
     *
     * <p>On {@code SENT} both are <b>transferred</b>: the caller no longer accesses {@code head}, and the transport
     * closes {@code body} once it is written or the connection is lost. Otherwise both stay with the caller, unchanged.
     */
    SendResult send(ByteBuffer head, @Nullable BlockLease body);

    /** Returns this end's address. On a connection that this end opened, it is never a wildcard. */
    InetSocketAddress localAddress();

    /** Returns the other end's address. */
    InetSocketAddress remoteAddress();

    /**
     * Closes the connection, after a brief attempt to deliver the queued frames. Both handlers then receive
     * {@code onClose}. Idempotent.
     */
    void close();
}
