package io.piececast.runtime.simulation;

import io.piececast.spi.BlockLease;
import io.piececast.spi.Connection;
import io.piececast.spi.ConnectionHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One end of a simulated TCP connection: in order, in segments, within a window. */
public final class SimSocket implements Connection {
    private static final int SEGMENT = 64 << 10;
    private static final int SEND_BUFFER = 512 << 10;

    /** Ethernet, IP and TCP headers, and the length prefix. */
    private static final int FRAME_OVERHEAD = 70;

    private static final class Frame {
        final ByteBuffer head;
        final @Nullable BlockLease body;
        long unsent;

        Frame(ByteBuffer head, @Nullable BlockLease body, long cost) {
            this.head = head;
            this.body = body;
            this.unsent = cost;
        }
    }

    private final SimHost host;
    private final SimNetwork network;
    private final ConnectionHandler handler;
    private final Deque<Frame> frames = new ArrayDeque<>();
    private SimSocket other = this;
    private long buffered;
    private long unacknowledged;
    private long lastArrival;
    private boolean sendRejected;
    private boolean closed;

    private SimSocket(SimHost host, ConnectionHandler handler) {
        this.host = host;
        this.network = host.network;
        this.handler = handler;
        host.sockets.add(this);
    }

    static void pair(SimHost client, ConnectionHandler clientHandler, SimHost server, ConnectionHandler serverHandler) {
        SimSocket near = new SimSocket(client, clientHandler);
        SimSocket far = new SimSocket(server, serverHandler);
        near.other = far;
        far.other = near;
        client.run(() -> clientHandler.onOpen(near));
        server.run(() -> serverHandler.onOpen(far));
    }

    @Override
    public SendResult send(ByteBuffer head, @Nullable BlockLease body) {
        if (closed) {
            return SendResult.CLOSED;
        }
        if (buffered >= SEND_BUFFER) {
            sendRejected = true;
            return SendResult.FULL;
        }
        long control = (long) FRAME_OVERHEAD + head.remaining();
        long cost = control + (body == null ? 0 : (long) body.bytes().remaining() * network.payloadScale);
        host.controlBytes += control;
        other.host.controlBytes += control;
        buffered += cost;
        frames.add(new Frame(head, body, cost));
        host.requestUplink(this);
        return SendResult.SENT;
    }

    @Override
    public InetSocketAddress localAddress() {
        return host.address;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return other.host.address;
    }

    /** The other end is not notified through a partition, and must time out. */
    @Override
    public void close() {
        if (!closed) {
            closeLocally(null);
            if (!network.isPartitioned(host, other.host)) {
                network.events.schedule(
                        Math.max(network.delay, lastArrival - host.now()), () -> other.closeLocally(null));
            }
        }
    }

    public void reset() {
        closeLocally(new IOException("Connection reset"));
        other.closeLocally(new IOException("Connection reset"));
    }

    boolean canSend() {
        long window = 2 * SEGMENT + (long) (2 * network.delay * host.bytesPerSecond / 1e9);
        return !frames.isEmpty() && unacknowledged < window && !network.isPartitioned(host, other.host);
    }

    /** Returns the segment's size. */
    long sendSegment() {
        List<ByteBuffer> completed = new ArrayList<>(1);
        long taken = 0;
        while (taken < SEGMENT && !frames.isEmpty()) {
            Frame frame = frames.element();
            long part = Math.min(frame.unsent, SEGMENT - taken);
            taken += part;
            frame.unsent -= part;
            if (frame.unsent == 0) {
                completed.add(toBytes(frames.remove()));
            }
        }
        long size = taken;
        unacknowledged += size;
        long transitNanos = other.host.reserveDownlink(size, host.getTransmitNanos(size)) + network.delay;
        lastArrival = Math.max(lastArrival, host.now() + transitNanos);
        network.events.schedule(lastArrival - host.now(), () -> {
            completed.forEach(frame -> other.host.run(() -> other.deliver(frame)));
            network.events.schedule(network.delay, () -> onAcknowledged(size));
        });
        return size;
    }

    private void onAcknowledged(long size) {
        unacknowledged -= size;
        buffered -= size;
        host.requestUplink(this);
        if (other.closed && !network.isPartitioned(other.host, host)) {
            closeLocally(new IOException("Connection reset"));
        } else if (sendRejected && buffered < SEND_BUFFER) {
            sendRejected = false;
            host.run(() -> {
                if (!closed) {
                    handler.onWritable();
                }
            });
        }
    }

    private ByteBuffer toBytes(Frame frame) {
        ByteBuffer body = frame.body == null ? ByteBuffer.allocate(0) : frame.body.bytes();
        ByteBuffer bytes = ByteBuffer.allocate(frame.head.remaining() + body.remaining())
                .put(frame.head)
                .put(body)
                .flip();
        release(frame);
        if (network.corruptionRate > 0 && network.random.nextDouble() < network.corruptionRate) {
            int at = network.random.nextInt(bytes.limit());
            bytes.put(at, (byte) (bytes.get(at) ^ 1 << network.random.nextInt(Byte.SIZE)));
        }
        return bytes;
    }

    private void deliver(ByteBuffer frame) {
        if (closed) {
            return;
        }
        if (frame.remaining() > handler.maxFrameSize()) {
            reset();
            return;
        }
        // Only the start, since a piece is encrypted under a nonce that no seed determines.
        network.events.record(31L * frame.limit()
                + frame.slice(0, Math.min(frame.limit(), 48)).hashCode());
        handler.onFrame(frame);
    }

    private void release(Frame frame) {
        if (frame.body != null) {
            host.schedule(0, frame.body::close);
        }
    }

    private void closeLocally(@Nullable Throwable cause) {
        if (!closed) {
            closed = true;
            host.sockets.remove(this);
            frames.forEach(this::release);
            frames.clear();
            host.schedule(0, () -> handler.onClose(cause));
        }
    }
}
