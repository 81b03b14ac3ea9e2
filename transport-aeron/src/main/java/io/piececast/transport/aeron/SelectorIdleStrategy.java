package io.piececast.transport.aeron;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets the transport's thread sleep where Aeron would spin. A registered socket or another thread wakes it. It sleeps
 * for a quarter of the time since the last activity, so timers are prompt under load and cost nothing when idle.
 */
final class SelectorIdleStrategy implements AutoCloseable {
    private static final long SHORT_SLEEP_NANOS = 100_000;

    private final Selector selector = Selector.open();
    private volatile long lastActivityNanos = System.nanoTime();

    SelectorIdleStrategy() throws IOException {}

    SelectionKey register(DatagramChannel channel) {
        try {
            return channel.register(selector, SelectionKey.OP_READ);
        } catch (ClosedChannelException e) {
            throw new UncheckedIOException(e);
        }
    }

    void recordActivity() {
        lastActivityNanos = System.nanoTime();
    }

    void wake() {
        selector.wakeup();
    }

    /** A closed channel keeps its port until every selector that it was registered with has selected again. */
    void releaseClosedSockets() throws IOException {
        selector.selectNow(_ -> {});
    }

    /** Sleeps until a registered socket is ready or a timer may be due. */
    void awaitSockets() throws IOException {
        select(2, 250);
    }

    /** Sleeps between polls of an external driver, which does not signal new data. */
    void awaitNextPoll() throws IOException {
        if (getIdleMillis() == 0) {
            LockSupport.parkNanos(SHORT_SLEEP_NANOS);
        } else {
            select(1, 16);
        }
    }

    private void select(long minMillis, long maxMillis) throws IOException {
        long timeoutMillis = Math.max(minMillis, Math.min(maxMillis, getIdleMillis() / 4));
        // OP_WRITE is cleared once it fires, since a socket is nearly always writable.
        selector.select(key -> key.interestOps(SelectionKey.OP_READ), timeoutMillis);
    }

    private long getIdleMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastActivityNanos);
    }

    @Override
    public void close() throws IOException {
        selector.close();
    }
}
