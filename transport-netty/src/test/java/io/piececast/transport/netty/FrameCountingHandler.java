package io.piececast.transport.netty;

import io.piececast.spi.BlockLease;
import io.piececast.spi.Connection;
import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** A handler that counts frames and lets a test wait for each event. */
class FrameCountingHandler implements ConnectionHandler {
    final CompletableFuture<Connection> opened = new CompletableFuture<>();
    final CompletableFuture<Optional<Throwable>> closed = new CompletableFuture<>();
    final Semaphore frames = new Semaphore(0);
    private final Semaphore writable = new Semaphore(0);

    static FrameCountingHandler connect(Transport transport, InetSocketAddress address) {
        FrameCountingHandler handler = new FrameCountingHandler();
        transport.connect(address, handler);
        handler.opened.join();
        return handler;
    }

    void send(ByteBuffer body) throws InterruptedException {
        while (offer(body) == Connection.SendResult.FULL) {
            writable.acquire();
        }
    }

    Connection.SendResult offer(ByteBuffer body) {
        return opened.join().send(ByteBuffer.allocate(16), BlockLease.of(body, () -> {}));
    }

    @Override
    public void onOpen(Connection connection) {
        opened.complete(connection);
    }

    @Override
    public int maxFrameSize() {
        return Connection.MAX_FRAME_SIZE;
    }

    @Override
    public void onFrame(ByteBuffer frame) {
        frames.release();
    }

    @Override
    public void onWritable() {
        writable.release();
    }

    @Override
    public void onClose(Throwable cause) {
        closed.complete(Optional.ofNullable(cause));
        opened.completeExceptionally(new IOException("Closed", cause));
        writable.release();
    }
}
