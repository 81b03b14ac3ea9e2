package io.piececast.transport.netty;

import static java.util.Objects.requireNonNull;

import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoOps;
import io.piececast.spi.BlockLease;
import io.piececast.spi.Connection;
import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.support.SendQueue;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One TCP connection. Other threads use only its {@link SendQueue}; all other state is confined to its loop. */
final class NettyConnection implements Connection {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(9);
    private static final Duration LINGER_TIMEOUT = Duration.ofSeconds(1);

    /** {@code CONNECTING -> OPEN -> LINGERING -> CLOSED}. Every state may also go directly to {@code CLOSED}. */
    private enum NettyState {
        CONNECTING,
        OPEN,
        /** Closed locally: waits for its frames to be written and for the peer's FIN. */
        LINGERING,
        CLOSED
    }

    private interface IoTask {
        void run() throws IOException;
    }

    private final IoLoop loop;
    private final Supplier<ConnectionHandler> handlerFactory;
    private final Consumer<NettyConnection> onClosed;
    private final SendQueue sendQueue;
    private final FrameReader reader;
    private final FrameWriter writer;
    private final CompletableFuture<?> closeFuture = new CompletableFuture<>();

    private volatile @Nullable InetSocketAddress localAddress;
    private volatile @Nullable InetSocketAddress remoteAddress;
    private NettyState state = NettyState.CONNECTING;
    private @Nullable ConnectionHandler handler;
    private @Nullable SocketChannel socket;
    private @Nullable IoRegistration registration;
    private @Nullable Future<?> timeout;
    private boolean socketFull;

    NettyConnection(IoLoop loop, Supplier<ConnectionHandler> handlerFactory, Consumer<NettyConnection> onClosed) {
        this.loop = loop;
        this.handlerFactory = handlerFactory;
        this.onClosed = onClosed;
        Runnable drain = guardTask(this::drain);
        this.sendQueue = new SendQueue(() -> loop.execute(drain));
        this.writer = new FrameWriter(sendQueue);
        this.reader = new FrameReader(loop.arrays());
    }

    void connect(InetSocketAddress address) {
        loop.execute(guardTask(() -> {
            handler = handlerFactory.get();
            if (register(SocketChannel.open()).connect(address)) {
                open();
                return;
            }
            requireNonNull(registration).submit(NioIoOps.CONNECT);
            timeout = loop.schedule(
                    () -> terminate(new SocketTimeoutException(
                            "No answer from " + address + " in " + CONNECT_TIMEOUT.toMillis() + " ms")),
                    CONNECT_TIMEOUT);
        }));
    }

    void initAccepted(SocketChannel accepted) {
        loop.execute(guardTask(() -> {
            register(accepted);
            open();
        }));
    }

    /** Completes after the handler's {@code onClose}. */
    CompletableFuture<?> closeFuture() {
        return closeFuture;
    }

    @Override
    public SendResult send(ByteBuffer head, @Nullable BlockLease body) {
        return sendQueue.offer(head, body);
    }

    @Override
    public InetSocketAddress localAddress() {
        return requireNonNull(localAddress);
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return requireNonNull(remoteAddress);
    }

    @Override
    public void close() {
        sendQueue.close();
    }

    private SocketChannel register(SocketChannel channel) throws IOException {
        socket = channel;
        registration = loop.register(channel, this::onReady);
        return channel.setOption(StandardSocketOptions.TCP_NODELAY, true)
                .setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    }

    private void open() throws IOException {
        cancelTimeout();
        localAddress = (InetSocketAddress) requireNonNull(socket).getLocalAddress();
        remoteAddress = (InetSocketAddress) socket.getRemoteAddress();
        state = NettyState.OPEN;
        requireNonNull(registration).submit(NioIoOps.READ);
        if (handler == null) {
            handler = handlerFactory.get();
        }
        handler.onOpen(this);
    }

    private void onReady(NioIoOps ready) {
        try {
            if (state == NettyState.CONNECTING) {
                if (requireNonNull(socket).finishConnect()) {
                    open();
                }
                return;
            }
            if (ready.contains(NioIoOps.READ)) {
                read();
            }
            if (ready.contains(NioIoOps.WRITE) && state != NettyState.CLOSED) {
                write();
            }
        } catch (IOException | RuntimeException | Error e) {
            terminate(e);
        }
    }

    /** Reads once, so that replies and other connections do not wait behind a fast sender. */
    private void read() throws IOException {
        ByteBuffer bytes = loop.borrowBuffer();
        if (requireNonNull(socket).read(bytes) < 0) {
            terminate(
                    reader.isMidFrame() && !sendQueue.isClosed()
                            ? new EOFException("The peer closed the connection in the middle of a frame")
                            : null);
            return;
        }
        bytes.flip();
        while (bytes.hasRemaining() && !sendQueue.isClosed()) {
            reader.read(bytes, requireNonNull(handler));
        }
    }

    /** Runs when the send queue gets a frame or is closed. */
    private void drain() throws IOException {
        if (sendQueue.isClosed()) {
            switch (state) {
                case CONNECTING -> {
                    terminate(null);
                    return;
                }
                case OPEN -> {
                    // Waits for the peer's FIN: closing with unread input would send a reset, and lose the last frames.
                    state = NettyState.LINGERING;
                    timeout = loop.schedule(() -> terminate(null), LINGER_TIMEOUT);
                }
                case LINGERING, CLOSED -> {}
            }
        }
        writer.pollQueue();
        if (!socketFull) {
            write();
        }
    }

    private void write() throws IOException {
        writer.write(requireNonNull(socket), loop.borrowBuffer());
        if (socketFull == writer.isEmpty()) {
            socketFull = !socketFull;
            requireNonNull(registration).submit(socketFull ? NioIoOps.READ_AND_WRITE : NioIoOps.READ);
        }
        if (sendQueue.pollWritable()) {
            requireNonNull(handler).onWritable();
        } else if (state == NettyState.LINGERING && sendQueue.isDrained()) {
            socket.shutdownOutput();
        }
    }

    private void terminate(@Nullable Throwable failure) {
        if (state == NettyState.CLOSED) {
            return;
        }
        // After a graceful local close, an I/O error is not a failure.
        Throwable cause = state == NettyState.LINGERING && failure instanceof IOException ? null : failure;
        state = NettyState.CLOSED;
        sendQueue.discard();
        cancelTimeout();
        closeSocket();
        try {
            writer.discard();
            reader.reset();
            if (handler != null) {
                handler.onClose(cause);
            }
        } catch (RuntimeException | Error e) {
            System.getLogger("io.piececast").log(System.Logger.Level.WARNING, "A handler's onClose failed", e);
        } finally {
            onClosed.accept(this);
            closeFuture.complete(null);
        }
    }

    private void closeSocket() {
        if (registration != null) {
            registration.cancel();
        }
        try {
            if (socket != null) {
                socket.close();
            }
        } catch (IOException e) {
            System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot close " + socket, e);
        }
    }

    private void cancelTimeout() {
        if (timeout != null) {
            timeout.cancel(false);
            timeout = null;
        }
    }

    /** Returns a task that is skipped once the connection is closed, and whose failure closes it. */
    private Runnable guardTask(IoTask task) {
        return () -> {
            try {
                if (state != NettyState.CLOSED) {
                    task.run();
                }
            } catch (IOException | RuntimeException | Error e) {
                terminate(e);
            }
        };
    }
}
