package io.piececast.transport.aeron;

import io.piececast.config.Config;
import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.DaemonThreads;
import io.piececast.spi.Transport;
import java.io.IOException;
import java.lang.ref.Reference;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.channels.DatagramChannel;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Runs the media driver, the Aeron client and every handler on one thread. If the client is lost, its connections
 * close, and the listeners are bound again at their addresses as soon as a new client starts.
 */
final class AeronTransport implements Transport {
    private static final long RESTART_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long BIND_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long CLOSE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int MAX_FINAL_STEPS = 64;
    private static final int CLOSE_HEAP_RESERVE_BYTES = 1 << 20;

    private record ConnectRequest(InetSocketAddress address, ConnectionHandler handler) {}

    private final Config config;
    private final SelectorIdleStrategy idleStrategy;
    private final Thread thread = new DaemonThreads("aeron").newThread(this::run);
    private final Queue<ConnectRequest> connectRequests = new ConcurrentLinkedQueue<>();

    /** Its monitor also guards the replacement of {@code connectionManager}. */
    private final Map<InetSocketAddress, Supplier<ConnectionHandler>> listeners = new HashMap<>();

    private volatile @Nullable ConnectionManager connectionManager;
    private volatile boolean closed;

    // Only the transport's thread uses these.
    private boolean wakeRequested;
    private @Nullable ConnectionManager stoppedManager;
    private @Nullable Throwable stopCause;

    private AeronTransport(Config config, SelectorIdleStrategy idleStrategy) {
        this.config = config;
        this.idleStrategy = idleStrategy;
    }

    static AeronTransport start(Config config) throws IOException {
        SelectorIdleStrategy idleStrategy = new SelectorIdleStrategy();
        AeronTransport transport = new AeronTransport(config, idleStrategy);
        try {
            transport.open();
        } catch (IOException | RuntimeException | Error e) {
            idleStrategy.close();
            throw e;
        }
        transport.thread.start();
        return transport;
    }

    @Override
    public InetSocketAddress listen(InetSocketAddress address, Supplier<ConnectionHandler> handlerFactory)
            throws IOException {
        synchronized (listeners) {
            ConnectionManager current = connectionManager;
            if (current == null) {
                throw newUnavailableException();
            }
            requireUnbound(address, current.client().releaseDelay());
            InetSocketAddress bound = current.listen(address, handlerFactory);
            listeners.put(bound, handlerFactory);
            wake();
            return bound;
        }
    }

    /** A media driver would let two of its subscriptions share an address. */
    private static void requireUnbound(InetSocketAddress address, Duration timeout) throws IOException {
        long startNanos = System.nanoTime();
        while (true) {
            try (DatagramChannel probe = DatagramChannel.open()) {
                probe.bind(address);
                return;
            } catch (BindException e) {
                // An interrupted caller would not park, and so would spin.
                if (System.nanoTime() - startNanos >= timeout.toNanos()
                        || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                LockSupport.parkNanos(BIND_RETRY_NANOS);
            }
        }
    }

    @Override
    public void connect(InetSocketAddress address, ConnectionHandler handler) {
        connectRequests.add(new ConnectRequest(address, handler));
        wake();
    }

    @Override
    public void close() {
        closed = true;
        idleStrategy.wake();
        LockSupport.unpark(thread);
        boolean interrupted = false;
        long deadlineNanos = System.nanoTime() + CLOSE_TIMEOUT_NANOS;
        for (long remainingNanos = CLOSE_TIMEOUT_NANOS;
                remainingNanos > 0 && thread.isAlive();
                remainingNanos = deadlineNanos - System.nanoTime()) {
            try {
                TimeUnit.NANOSECONDS.timedJoin(thread, remainingNanos);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (thread.isAlive()) {
            AeronClient.LOG.log(
                    System.Logger.Level.WARNING, "The aeron transport is still closing: a handler has not returned");
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void wake() {
        if (Thread.currentThread() == thread) {
            wakeRequested = true;
        } else {
            idleStrategy.wake();
        }
    }

    private void open() throws IOException {
        ConnectionManager opened = new ConnectionManager(
                new AeronClient(config, idleStrategy), config.get(AeronTransportProvider.MAX_PEERS), this::wake);
        synchronized (listeners) {
            try {
                for (var listener : listeners.entrySet()) {
                    opened.listen(listener.getKey(), listener.getValue());
                }
            } catch (IOException | RuntimeException | Error e) {
                opened.close(e);
                throw e;
            }
            connectionManager = opened;
        }
    }

    /** Survives any failure. While the heap is exhausted, even the code that handles one can throw. */
    private void run() {
        // Resolving a class takes heap, so the failure path runs once before it is needed.
        awaitRetry(0);
        for (boolean running = true; running; ) {
            try {
                running = runCycle();
            } catch (Throwable _) {
                running = !closed;
                awaitRetry(RESTART_BACKOFF_NANOS);
            }
        }
        CloseHelper.close(AeronClient::log, idleStrategy);
    }

    /** Serves one client until it stops, and tries to create the next. Returns false once the transport is closed. */
    private boolean runCycle() throws IOException {
        ConnectionManager current = connectionManager;
        if (current != null) {
            serveUntilEnd(current);
        }
        closeStoppedManager();
        for (ConnectRequest request; (request = connectRequests.poll()) != null; ) {
            AeronConnection.notifyClosed(request.handler(), newUnavailableException());
        }
        if (closed) {
            return !connectRequests.isEmpty();
        }
        idleStrategy.releaseClosedSockets();
        awaitRetry(RESTART_BACKOFF_NANOS);
        try {
            open();
            AeronClient.LOG.log(System.Logger.Level.INFO, "The aeron transport has reconnected to its media driver");
        } catch (IOException | RuntimeException e) {
            AeronClient.LOG.log(System.Logger.Level.DEBUG, "The media driver is still unavailable", e);
        }
        return true;
    }

    private void awaitRetry(long delayNanos) {
        // With the interrupt status set, parkNanos would return at once.
        Thread.interrupted();
        if (!closed) {
            LockSupport.parkNanos(delayNanos);
        }
    }

    /** Allocates nothing after a failure, so that the transport always counts as unavailable from then on. */
    private void serveUntilEnd(ConnectionManager current) {
        try {
            serve(current);
        } catch (Throwable e) {
            stopCause = e;
        }
        synchronized (listeners) {
            connectionManager = null;
        }
        stoppedManager = current;
    }

    /** Is called again if it throws. */
    @SuppressWarnings("ReachabilityFenceUsage") // The fence only keeps the allocation from being optimized away.
    private void closeStoppedManager() {
        ConnectionManager closing = stoppedManager;
        if (closing == null) {
            return;
        }
        Throwable cause = stopCause;
        if (cause instanceof OutOfMemoryError && !closed) {
            // Aeron's close() runs only once, and would keep its ports if it ran out of memory midway.
            Reference.reachabilityFence(new byte[CLOSE_HEAP_RESERVE_BYTES]);
        }
        closing.close(cause);
        stoppedManager = null;
        stopCause = null;
        if (cause != null) {
            AeronClient.LOG.log(
                    System.Logger.Level.WARNING, "The aeron transport lost its connections and will restart", cause);
        }
    }

    private void serve(ConnectionManager current) throws IOException {
        AeronClient client = current.client();
        while (!closed || current.closeGracefully()) {
            if (!doWork(current)) {
                client.await();
            }
        }
        // The last CLOSE fragments are still in the logs.
        for (int i = 0; i < MAX_FINAL_STEPS; i++) {
            if (client.doWork() == 0) {
                break;
            }
        }
    }

    /** Returns whether there may be more to do at once. */
    private boolean doWork(ConnectionManager current) throws IOException {
        wakeRequested = false;
        int driverWorkCount = current.client().doWork();
        int connectionWorkCount = current.doWork();
        // An interrupt that a handler left behind would close the channel that connect() opens.
        Thread.interrupted();
        ConnectRequest request = closed ? null : connectRequests.poll();
        if (request != null) {
            current.connect(request.address(), request.handler());
            connectionWorkCount++;
        }
        if (connectionWorkCount > 0) {
            idleStrategy.recordActivity();
        }
        return driverWorkCount > 0 || connectionWorkCount > 0 || wakeRequested;
    }

    private IOException newUnavailableException() {
        return new IOException(closed ? "The transport is closed" : "The media driver is not running");
    }
}
