package io.piececast.examples.plugins;

import io.piececast.spi.BlockLease;
import io.piececast.spi.Connection;
import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.DaemonThreads;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** One socket, with a thread that reads and a thread that writes. */
final class SocketConnection implements Connection {
    private static final ThreadFactory WRITER_THREADS = new DaemonThreads("socket-write");
    private static final int MAX_QUEUED_FRAMES = 16;
    private static final int CONNECT_TIMEOUT_MILLIS = 9000;

    private record PendingFrame(ByteBuffer head, @Nullable BlockLease body) {}

    private final Socket socket;
    private final ConnectionHandler handler;
    /** Serializes the two threads' calls of the handler. {@link #send} never acquires it. */
    private final Object handlerLock = new Object();

    private final Queue<PendingFrame> sendQueue = new ArrayDeque<>();
    /** Cached, since a closed socket returns the wildcard address. */
    private volatile @Nullable InetAddress localHost;

    private boolean returnedFull;
    private boolean closed;
    private @Nullable Throwable failure;

    SocketConnection(Socket socket, ConnectionHandler handler) {
        this.socket = socket;
        this.handler = handler;
    }

    @Override
    public synchronized SendResult send(ByteBuffer head, @Nullable BlockLease body) {
        if (closed) {
            return SendResult.CLOSED;
        }
        if (sendQueue.size() >= MAX_QUEUED_FRAMES) {
            returnedFull = true;
            return SendResult.FULL;
        }
        sendQueue.add(new PendingFrame(head, body));
        notifyAll();
        return SendResult.SENT;
    }

    @Override
    public InetSocketAddress localAddress() {
        return new InetSocketAddress(localHost, socket.getLocalPort());
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return (InetSocketAddress) socket.getRemoteSocketAddress();
    }

    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
    }

    /** Connects to {@code target}, if there is one, and serves the connection until it ends. */
    void run(@Nullable InetSocketAddress target) {
        CompletableFuture<?> writeLoop = CompletableFuture.runAsync(
                this::writeFrames, task -> WRITER_THREADS.newThread(task).start());
        try {
            if (target != null) {
                socket.connect(target, CONNECT_TIMEOUT_MILLIS);
            }
            socket.setTcpNoDelay(true);
            localHost = socket.getLocalAddress();
            synchronized (handlerLock) {
                handler.onOpen(this);
            }
            readFrames();
            abort(null);
        } catch (IOException | RuntimeException e) {
            abort(e);
        }
        writeLoop.join();
        try {
            handler.onClose(getFailure());
        } catch (RuntimeException e) {
            System.getLogger("io.piececast.examples").log(System.Logger.Level.WARNING, "A handler failed", e);
        }
    }

    /** Ends both threads now. {@code cause} is recorded only if the connection is still open. */
    synchronized void abort(@Nullable Throwable cause) {
        failure = closed ? failure : cause;
        close();
        SocketTransport.closeOrLog(socket);
    }

    private void readFrames() throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        for (int firstByte = in.read(); firstByte >= 0; firstByte = in.read()) {
            int length = firstByte << 24 | in.readUnsignedByte() << 16 | in.readUnsignedShort();
            synchronized (handlerLock) {
                if (length < 1 || length > handler.maxFrameSize()) {
                    throw new ProtocolException(
                            "Frame length " + length + " is outside [1, " + handler.maxFrameSize() + "]");
                }
            }
            byte[] frame = new byte[length];
            in.readFully(frame);
            synchronized (handlerLock) {
                handler.onFrame(ByteBuffer.wrap(frame));
            }
        }
    }

    /** After a failure each write fails at once, so this loop also closes the remaining leases. */
    private void writeFrames() {
        for (PendingFrame frame = takeFrame(); frame != null; frame = takeFrame()) {
            try (BlockLease body = frame.body()) {
                writeFrame(frame.head(), body == null ? ByteBuffer.allocate(0) : body.bytes());
                if (shouldNotifyWritable()) {
                    synchronized (handlerLock) {
                        handler.onWritable();
                    }
                }
            } catch (IOException | RuntimeException e) {
                abort(e);
            }
        }
        SocketTransport.closeOrLog(socket);
    }

    private void writeFrame(ByteBuffer head, ByteBuffer body) throws IOException {
        int length = head.remaining() + body.remaining();
        socket.getOutputStream()
                .write(ByteBuffer.allocate(Integer.BYTES + length)
                        .putInt(length)
                        .put(head)
                        .put(body)
                        .array());
    }

    /** Waits for a frame. Returns null once the connection is closed and none is left. */
    private synchronized @Nullable PendingFrame takeFrame() {
        while (sendQueue.isEmpty() && !closed) {
            try {
                wait();
            } catch (InterruptedException e) {
                abort(e);
            }
        }
        return sendQueue.poll();
    }

    private synchronized boolean shouldNotifyWritable() {
        boolean shouldNotify = returnedFull && !closed;
        returnedFull = false;
        return shouldNotify;
    }

    private synchronized @Nullable Throwable getFailure() {
        return failure;
    }
}
