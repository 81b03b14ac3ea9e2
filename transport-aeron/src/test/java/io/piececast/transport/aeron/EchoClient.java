package io.piececast.transport.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.Connection;
import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Sends random frames to an {@link EchoServer}, and checks the responses. */
final class EchoClient implements ConnectionHandler {
    final CompletableFuture<Connection> opened = new CompletableFuture<>();
    final CompletableFuture<Throwable> closed = new CompletableFuture<>();

    private final BlockingQueue<ByteBuffer> responses = new LinkedBlockingQueue<>();
    private final Queue<ByteBuffer> expected = new ArrayDeque<>();
    private final Semaphore writable = new Semaphore(0);
    private final Random random = new Random(1);

    EchoClient(Transport transport, InetSocketAddress address) {
        transport.connect(address, this);
    }

    /** Retries until a connection opens. */
    static EchoClient connectWithRetry(Transport transport, InetSocketAddress address) throws Exception {
        while (true) {
            EchoClient echoClient = new EchoClient(transport, address);
            if (echoClient
                    .opened
                    .handle((connection, failure) -> failure == null)
                    .get()) {
                return echoClient;
            }
        }
    }

    void send(int frames, int maxSize) throws Exception {
        for (int i = 0; i < frames; i++) {
            byte[] frame = new byte[1 + random.nextInt(maxSize)];
            random.nextBytes(frame);
            expected.add(ByteBuffer.wrap(frame));
            Connection.SendResult result;
            while ((result = opened.get().send(ByteBuffer.wrap(frame), null)) == Connection.SendResult.FULL) {
                writable.acquire();
            }
            assertThat(result).isEqualTo(Connection.SendResult.SENT);
        }
    }

    void assertResponses() throws InterruptedException {
        while (!expected.isEmpty()) {
            assertThat(responses.poll(60, TimeUnit.SECONDS)).isEqualTo(expected.remove());
        }
    }

    void exchange(int frames) throws Exception {
        send(frames, 100_000);
        assertResponses();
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
        responses.add(ByteBuffer.allocate(frame.remaining()).put(frame).flip());
    }

    @Override
    public void onWritable() {
        writable.release();
    }

    @Override
    public void onClose(Throwable cause) {
        opened.completeExceptionally(new IOException(cause));
        closed.complete(cause);
        writable.release();
    }
}
