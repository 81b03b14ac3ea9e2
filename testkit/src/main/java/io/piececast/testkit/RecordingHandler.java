package io.piececast.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.BlockLease;
import io.piececast.spi.Connection;
import io.piececast.spi.Connection.SendResult;
import io.piececast.spi.ConnectionHandler;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection in a {@link TransportContract} test. Records its callbacks, and reports those that are out of
 * order.
 */
final class RecordingHandler implements ConnectionHandler {
    private final TransportFixture fixture;
    private final Queue<byte[]> frames = new ConcurrentLinkedQueue<>();
    private final AtomicInteger frameCount = new AtomicInteger();
    private final AtomicInteger writableCount = new AtomicInteger();
    private final AtomicBoolean inCallback = new AtomicBoolean();
    private volatile Runnable openAction = () -> {};
    private volatile Runnable frameAction = () -> {};
    private volatile Runnable closeAction = () -> {};
    private volatile int maxFrameSize = Connection.MAX_FRAME_SIZE;
    private volatile @Nullable Connection connection;
    private volatile @Nullable Throwable cause;
    private volatile boolean closeExpected;
    private volatile boolean closed;

    RecordingHandler(TransportFixture fixture) {
        this.fixture = fixture;
    }

    @Override
    public void onOpen(Connection opened) {
        recordCallback("onOpen", () -> {
            fixture.checkRule(connection == null, "onOpen was called twice");
            expectClose();
            connection = opened;
            openAction.run();
        });
    }

    @Override
    public int maxFrameSize() {
        return maxFrameSize;
    }

    @Override
    public void onFrame(ByteBuffer frame) {
        recordCallback("onFrame", () -> {
            fixture.checkRule(connection != null, "onFrame was called before onOpen");
            byte[] copy = new byte[frame.remaining()];
            frame.get(copy);
            frames.add(copy);
            frameCount.incrementAndGet();
            fixture.signalStateChange();
            frameAction.run();
        });
    }

    @Override
    public void onWritable() {
        recordCallback("onWritable", writableCount::incrementAndGet);
    }

    @Override
    public void onClose(@Nullable Throwable closeCause) {
        recordCallback("onClose", () -> {
            cause = closeCause;
            closed = true;
            closeAction.run();
        });
    }

    private void recordCallback(String callbackName, Runnable action) {
        Thread thread = Thread.currentThread();
        fixture.checkNotInTransportCall(callbackName + " was called");
        fixture.checkRule(
                thread.isDaemon() && thread.getName().startsWith("piececast-"),
                callbackName + " was called on " + thread.getName() + ", which is not a daemon named piececast-*");
        fixture.checkRule(!closed, callbackName + " was called after onClose");
        fixture.checkRule(!inCallback.getAndSet(true), callbackName + " was called during another callback");
        try {
            action.run();
        } finally {
            inCallback.set(false);
            fixture.signalStateChange();
        }
    }

    void setOpenAction(Runnable action) {
        openAction = action;
    }

    void setFrameAction(Runnable action) {
        frameAction = action;
    }

    void setCloseAction(Runnable action) {
        closeAction = action;
    }

    void setMaxFrameSize(int size) {
        maxFrameSize = size;
    }

    void expectClose() {
        closeExpected = true;
    }

    boolean isOnCloseMissing() {
        return closeExpected && !closed;
    }

    boolean wasOpened() {
        return connection != null;
    }

    boolean isClosed() {
        return closed;
    }

    SendResult offer(ByteBuffer head, @Nullable BlockLease body) {
        Connection open = awaitOpen();
        AtomicReference<SendResult> result = new AtomicReference<>();
        fixture.callTransport(() -> result.set(open.send(head, body)));
        return requireNonNull(result.get());
    }

    void send(byte[] frame) {
        send(ByteBuffer.wrap(frame.clone()), null);
    }

    /** Offers a frame until it is accepted. */
    void send(ByteBuffer head, @Nullable BlockLease body) {
        while (true) {
            int previousCount = writableCount.get();
            SendResult result = offer(head, body);
            if (result != SendResult.FULL) {
                assertThat(result).isEqualTo(SendResult.SENT);
                return;
            }
            fixture.waitUntil("onWritable after FULL", () -> writableCount.get() > previousCount);
        }
    }

    void close() {
        fixture.callTransport(awaitOpen()::close);
    }

    Connection awaitOpen() {
        fixture.waitUntil("onOpen", () -> wasOpened() || closed);
        Connection open = connection;
        if (open == null) {
            throw new AssertionError("The connection never opened", cause);
        }
        return open;
    }

    void awaitWritable() {
        fixture.waitUntil("onWritable after FULL", () -> writableCount.get() > 0);
    }

    @Nullable
    Throwable awaitClose() {
        fixture.waitUntil("onClose", () -> closed);
        return cause;
    }

    List<byte[]> awaitFrames(int count) {
        fixture.waitUntil(count + " frames", () -> frameCount.get() >= count || closed);
        List<byte[]> received = List.copyOf(frames);
        if (received.size() != count) {
            throw new AssertionError("Expected " + count + " frames, but " + received.size() + " arrived", cause);
        }
        return received;
    }

    void assertFramesReceived(List<byte[]> expected) {
        List<byte[]> received = awaitFrames(expected.size());
        for (int i = 0; i < expected.size(); i++) {
            assertThat(Arrays.mismatch(received.get(i), expected.get(i)))
                    .as("the first wrong byte of frame %d, which has %d", i, expected.get(i).length)
                    .isEqualTo(-1);
        }
    }
}
