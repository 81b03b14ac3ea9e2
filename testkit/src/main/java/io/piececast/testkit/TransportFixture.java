package io.piececast.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.BlockLease;
import io.piececast.spi.PluginKind;
import io.piececast.spi.Transport;
import io.piececast.spi.TransportProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The two transports of one {@link TransportContract} test, and the checks of the rules that hold in every test. */
final class TransportFixture {
    record ConnectedPair(RecordingHandler client, RecordingHandler server) {}

    /** Overwrites its bytes when closed, so that a transport that reads them later delivers a wrong frame. */
    final class TrackedLease implements BlockLease {
        private final ByteBuffer bytes;
        private volatile boolean rejected;

        private TrackedLease(ByteBuffer bytes) {
            this.bytes = bytes;
        }

        @Override
        public ByteBuffer bytes() {
            checkRule(leases.contains(this), "bytes() of a lease that was closed or rejected");
            return bytes.slice().asReadOnlyBuffer();
        }

        @Override
        public void close() {
            checkRule(!rejected, "The lease of a rejected frame was closed");
            checkNotInTransportCall("A lease was closed");
            if (leases.remove(this)) {
                byte[] garbage = new byte[bytes.remaining()];
                Arrays.fill(garbage, (byte) 0x55);
                bytes.put(bytes.position(), garbage);
                signalStateChange();
            }
        }

        void markRejected() {
            rejected = true;
            checkRule(leases.remove(this), "The lease of a rejected frame was closed");
        }
    }

    private final Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
    private final Set<TrackedLease> leases = ConcurrentHashMap.newKeySet();
    private final Set<String> violations = ConcurrentHashMap.newKeySet();
    private final Set<Thread> callingThreads = ConcurrentHashMap.newKeySet();
    private final Queue<RecordingHandler> handlers = new ConcurrentLinkedQueue<>();
    private final List<CountDownLatch> resumeLatches = new ArrayList<>();
    private final PluginRig plugins = new PluginRig();
    private final Duration timeout;
    private final Transport client;
    private final Transport server;

    TransportFixture(TransportProvider provider, Properties settings, Duration timeout) {
        this.timeout = timeout;
        this.client = plugins.create(PluginKind.TRANSPORT, provider, settings);
        this.server = plugins.create(PluginKind.TRANSPORT, provider, settings);
    }

    Transport client() {
        return client;
    }

    Transport server() {
        return server;
    }

    RecordingHandler createHandler() {
        RecordingHandler handler = new RecordingHandler(this);
        handlers.add(handler);
        return handler;
    }

    TrackedLease createLease(ByteBuffer bytes) {
        TrackedLease lease = new TrackedLease(bytes);
        leases.add(lease);
        return lease;
    }

    int getOpenLeaseCount() {
        return leases.size();
    }

    /** Returns the two ends of an open connection. */
    ConnectedPair connectPair() throws IOException {
        ConnectedPair pair = new ConnectedPair(createHandler(), createHandler());
        connectHandlers(pair.client(), pair.server());
        pair.client().awaitOpen();
        pair.server().awaitOpen();
        return pair;
    }

    /** Connects two handlers through a new listener, and returns its address. */
    InetSocketAddress connectHandlers(RecordingHandler initiator, RecordingHandler acceptor) throws IOException {
        InetSocketAddress bound =
                server.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), () -> acceptor);
        connect(bound, initiator);
        return bound;
    }

    RecordingHandler connect(InetSocketAddress address) {
        RecordingHandler handler = createHandler();
        connect(address, handler);
        return handler;
    }

    void connect(InetSocketAddress address, RecordingHandler handler) {
        handler.expectClose();
        callTransport(() -> client.connect(address, handler));
    }

    void close(Transport transport) {
        callTransport(transport::close);
    }

    /** Blocks a handler in {@code onFrame} until the returned latch is released or the test ends. */
    CountDownLatch blockOnFrame(RecordingHandler handler) {
        CountDownLatch resume = new CountDownLatch(1);
        resumeLatches.add(resume);
        handler.setFrameAction(() -> {
            try {
                resume.await();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        return resume;
    }

    /** Runs a method of the transport, during which no callback may run on this thread. */
    void callTransport(Runnable method) {
        callingThreads.add(Thread.currentThread());
        try {
            method.run();
        } finally {
            callingThreads.remove(Thread.currentThread());
        }
    }

    void checkNotInTransportCall(String event) {
        checkRule(!callingThreads.contains(Thread.currentThread()), event + " on the thread that called the transport");
    }

    /** Records a violation for the end of the test, since the transport would catch an exception. */
    void checkRule(boolean isSatisfied, String violation) {
        if (!isSatisfied) {
            violations.add(violation);
        }
    }

    synchronized void signalStateChange() {
        notifyAll();
    }

    synchronized void waitUntil(String description, BooleanSupplier condition) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        while (!condition.getAsBoolean()) {
            long remainingNanos = deadlineNanos - System.nanoTime();
            if (remainingNanos <= 0) {
                throw new AssertionError("Timed out after " + timeout + " waiting for " + description);
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, remainingNanos);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new AssertionError("Interrupted while waiting for " + description, e);
            }
        }
    }

    void closeAndVerify() {
        resumeLatches.forEach(CountDownLatch::countDown);
        try {
            close(client);
            close(server);
            checkRule(leases.isEmpty(), "A lease was still open after close()");
            checkRule(
                    handlers.stream().noneMatch(RecordingHandler::isOnCloseMissing),
                    "No onClose before close() returned");
            close(client);
        } finally {
            plugins.close();
        }
        ContractSupport.findLeakedThreads(threadsBefore, timeout)
                .forEach(name -> violations.add("The thread " + name + " outlived close()"));
        assertThat(violations).as("rules that the transport violated").isEmpty();
    }
}
