package io.piececast.transport.aeron;

import static java.util.Objects.requireNonNull;

import io.piececast.spi.BlockLease;
import io.piececast.spi.Connection;
import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.support.SendQueue;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Two Aeron streams, one in each direction. Apart from the methods of {@link Connection}, only the transport's thread
 * calls it.
 *
 * <p>Each side terminates its stream with CLOSE or ABORT, and keeps both streams until it has received the peer's
 * terminator, which confirms that its own last frames arrived.
 *
 * <pre>
 * CONNECTING              -> OPEN         the peer's stream is attached     onOpen
 * OPEN                    -> CLOSING      close()
 * OPEN, CLOSING           -> ABORTING     a handler or protocol failure     onClose
 * OPEN, CLOSING, ABORTING -> PEER_CLOSED  the peer's terminator arrives     onClose, if not yet called
 * PEER_CLOSED             -> RELEASED     this side's terminator is sent
 * any                     -> RELEASED     a timeout, a lost peer or any     onClose, if not yet called
 *                                         other failure
 * </pre>
 *
 * <p>The outbound stream advances independently, as its log has space: HANDSHAKE -> FRAMES -> TERMINATED.
 */
final class AeronConnection implements Connection {
    private static final long CONNECT_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(9);
    private static final long CLOSE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** The driver can report a peer as lost before its last frames have been read. */
    private static final long PEER_LOSS_GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final int MAX_EVENTS_PER_STEP = 64;

    private enum AeronState {
        CONNECTING,
        OPEN,
        CLOSING,
        ABORTING,
        PEER_CLOSED,
        RELEASED;

        boolean hasCalledOnClose() {
            return switch (this) {
                case CONNECTING, OPEN, CLOSING -> false;
                case ABORTING, PEER_CLOSED, RELEASED -> true;
            };
        }
    }

    private enum OutboundState {
        HANDSHAKE,
        FRAMES,
        TERMINATED
    }

    private final ConnectionHandler handler;
    private final InetSocketAddress local;
    private final InetSocketAddress remote;
    private final FragmentWriter writer;
    private final SendQueue sendQueue;
    private final long handshake;
    private final long createdNanos = System.nanoTime();
    private @Nullable FrameAssembler reader;
    private AeronState state = AeronState.CONNECTING;
    private OutboundState outboundState = OutboundState.HANDSHAKE;
    private FragmentType terminator = FragmentType.CLOSE;
    private long closeStartedNanos;
    private OptionalLong peerLostNanos = OptionalLong.empty();

    /** {@code handshake} is the reserved value of the first fragment: a HELLO or a WELCOME. */
    AeronConnection(
            ConnectionHandler handler,
            InetSocketAddress local,
            InetSocketAddress remote,
            FragmentWriter writer,
            long handshake,
            Runnable wake) {
        this.handler = handler;
        this.local = local;
        this.remote = remote;
        this.writer = writer;
        this.handshake = handshake;
        this.sendQueue = new SendQueue(wake);
    }

    @Override
    public SendResult send(ByteBuffer head, @Nullable BlockLease body) {
        return sendQueue.offer(head, body);
    }

    @Override
    public InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remote;
    }

    @Override
    public void close() {
        sendQueue.close();
    }

    /** Attaches the peer's stream, or returns false if this connection no longer expects one. */
    boolean attach(FrameAssembler inbound) {
        if (reader != null || state != AeronState.CONNECTING) {
            return false;
        }
        reader = inbound;
        return true;
    }

    boolean isReleased() {
        return state == AeronState.RELEASED;
    }

    /** Reads and writes without blocking, and returns the amount of work done. */
    int doWork() {
        if (isReleased()) {
            return 0;
        }
        try {
            int workCount = (reader == null ? 0 : read(reader)) + write();
            if (workCount > 0) {
                peerLostNanos = OptionalLong.empty();
            }
            if (state == AeronState.PEER_CLOSED && outboundState == OutboundState.TERMINATED) {
                release(null);
            }
            return workCount;
        } catch (Throwable failure) {
            switch (state) {
                case OPEN, CLOSING -> {
                    terminator = FragmentType.ABORT;
                    transitionTo(AeronState.ABORTING, failure);
                }
                case CONNECTING, ABORTING, PEER_CLOSED, RELEASED -> release(failure);
            }
            return 1;
        }
    }

    /** Releases the connection if a timeout has expired or its peer is lost. */
    void checkHealth(long nowNanos) {
        switch (state) {
            case CONNECTING -> {
                if (sendQueue.isClosed()) {
                    release(new IOException("The transport was closed before " + remote + " answered"));
                } else if (writer.isRefused()) {
                    release(new ConnectException("Nothing listens on UDP at " + remote));
                } else {
                    checkConnectTimeout(nowNanos);
                }
            }
            case OPEN -> checkPeer(nowNanos);
            case CLOSING, ABORTING, PEER_CLOSED -> {
                if (nowNanos - closeStartedNanos > CLOSE_TIMEOUT_NANOS) {
                    release(null);
                } else {
                    checkPeer(nowNanos);
                }
            }
            case RELEASED -> {}
        }
    }

    /** Closes both streams at once. Idempotent. */
    void release(@Nullable Throwable cause) {
        if (!isReleased()) {
            transitionTo(AeronState.RELEASED, cause);
            writer.close();
            if (reader != null) {
                reader.close();
            }
        }
    }

    static void notifyClosed(ConnectionHandler handler, @Nullable Throwable cause) {
        try {
            handler.onClose(cause);
        } catch (Throwable e) {
            AeronClient.LOG.log(System.Logger.Level.WARNING, "A handler failed in onClose", e);
        }
    }

    /** Enters a state after OPEN. {@code cause} is passed to {@code onClose}, if this transition calls it. */
    private void transitionTo(AeronState next, @Nullable Throwable cause) {
        AeronState previous = state;
        state = next;
        if (previous == AeronState.OPEN) {
            closeStartedNanos = System.nanoTime();
            requireNonNull(reader).discardFrames();
        }
        if (next.hasCalledOnClose() && !previous.hasCalledOnClose()) {
            sendQueue.discard();
            notifyClosed(handler, cause);
        }
    }

    private int read(FrameAssembler inbound) throws IOException {
        int eventCount = 0;
        if (state == AeronState.CONNECTING) {
            state = AeronState.OPEN;
            eventCount++;
            handler.onOpen(this);
        }
        for (; eventCount < MAX_EVENTS_PER_STEP; eventCount++) {
            if (state == AeronState.OPEN && sendQueue.isClosed()) {
                transitionTo(AeronState.CLOSING, null);
            }
            switch (inbound.poll()) {
                case NOTHING -> {
                    return eventCount;
                }
                case PROGRESS -> {}
                case ANNOUNCED -> {
                    int limit = Math.min(handler.maxFrameSize(), MAX_FRAME_SIZE);
                    if (inbound.size() > limit) {
                        throw new ProtocolException(
                                remote + " sent a frame of " + inbound.size() + " bytes, but the limit is " + limit);
                    }
                    inbound.acceptFrame();
                }
                case FRAME -> handler.onFrame(inbound.takeFrame());
                case CLOSED -> transitionTo(AeronState.PEER_CLOSED, null);
                case ABORTED ->
                    transitionTo(
                            AeronState.PEER_CLOSED, new IOException(remote + " closed the connection after a failure"));
                case MALFORMED -> throw new ProtocolException(remote + " sent a fragment that belongs to no frame");
            }
        }
        return eventCount;
    }

    private int write() {
        return switch (outboundState) {
            case HANDSHAKE -> writeControl(handshake, OutboundState.FRAMES);
            case FRAMES -> {
                int workCount = writeFrames();
                yield sendQueue.isClosed() && sendQueue.isDrained()
                        ? workCount + writeControl(terminator.encode(0), OutboundState.TERMINATED)
                        : workCount;
            }
            case TERMINATED -> 0;
        };
    }

    private int writeControl(long reservedValue, OutboundState next) {
        if (!writer.writeControl(reservedValue)) {
            return 0;
        }
        outboundState = next;
        return 1;
    }

    private int writeFrames() {
        int workCount = 0;
        for (SendQueue.QueuedFrame frame; (frame = sendQueue.peek()) != null; ) {
            workCount += writer.write(frame);
            if (frame.remaining() > 0) {
                break;
            }
            sendQueue.complete(requireNonNull(sendQueue.poll()));
        }
        if (sendQueue.pollWritable()) {
            workCount++;
            handler.onWritable();
        }
        return workCount;
    }

    private void checkConnectTimeout(long nowNanos) {
        if (nowNanos - createdNanos > CONNECT_TIMEOUT_NANOS) {
            release(writer.newNoResponseException(
                    "No answer from " + remote + ". UDP must pass both ways, to " + local + " too"));
        }
    }

    private void checkPeer(long nowNanos) {
        if (outboundState == OutboundState.HANDSHAKE) {
            checkConnectTimeout(nowNanos);
        } else if (writer.isConnected()
                && !writer.isRefused()
                && !requireNonNull(reader).hasEnded()) {
            peerLostNanos = OptionalLong.empty();
        } else if (peerLostNanos.isEmpty()) {
            peerLostNanos = OptionalLong.of(nowNanos);
        } else if (nowNanos - peerLostNanos.getAsLong() > PEER_LOSS_GRACE_NANOS) {
            release(
                    state == AeronState.OPEN
                            ? new IOException("Lost " + remote + ": it stopped, or was silent for too long")
                            : null);
        }
    }
}
