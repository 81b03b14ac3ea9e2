package io.piececast.transport.aeron;

import io.aeron.Image;
import io.piececast.spi.ConnectionHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.DatagramChannel;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The listeners and connections of one {@link AeronClient}. It pairs streams into connections: the initiator publishes
 * to a listener and names a reply port, and the listener publishes to that port. Only {@link #listen} may be called
 * from other threads.
 */
final class ConnectionManager {
    // "pc1c" and "pc1r": the digit is the version of the wire format.
    static final int REQUEST_STREAM_ID = 0x70633163;
    static final int REPLY_STREAM_ID = 0x70633172;

    private static final int PORT_BITS = 16;
    private static final long HEALTH_CHECK_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final AeronClient client;
    private final int maxPeers;
    private final Runnable wake;
    private final List<StreamListener> listeners = new CopyOnWriteArrayList<>();
    private final Map<InetAddress, StreamListener> replyListeners = new HashMap<>();
    private final List<AeronConnection> connections = new ArrayList<>();
    private final Map<Long, AeronConnection> pendingByToken = new HashMap<>();
    private final SecureRandom tokenGenerator = new SecureRandom();
    private long lastCheckNanos = System.nanoTime();
    private boolean closing;

    ConnectionManager(AeronClient client, int maxPeers, Runnable wake) {
        this.client = client;
        this.maxPeers = maxPeers;
        this.wake = wake;
    }

    AeronClient client() {
        return client;
    }

    InetSocketAddress listen(InetSocketAddress address, Supplier<ConnectionHandler> handlerFactory) throws IOException {
        StreamListener listener = new StreamListener(
                client,
                address,
                REQUEST_STREAM_ID,
                (owner, image, hello) -> accept(owner, image, hello, handlerFactory));
        listeners.add(listener);
        return listener.address();
    }

    void connect(InetSocketAddress address, ConnectionHandler handler) {
        try {
            checkPeerLimit();
            InetSocketAddress local = getReplyListener(address).address();
            long token = tokenGenerator.nextLong(1L << (FragmentType.VALUE_BITS - PORT_BITS));
            long hello = FragmentType.HELLO.encode((token << PORT_BITS) | local.getPort());
            FragmentWriter writer = new FragmentWriter(client, address, REQUEST_STREAM_ID);
            AeronConnection connection = new AeronConnection(handler, local, address, writer, hello, wake);
            pendingByToken.put(token, connection);
            connections.add(connection);
        } catch (IOException | RuntimeException e) {
            AeronConnection.notifyClosed(handler, e);
        } catch (Error e) {
            AeronConnection.notifyClosed(handler, e);
            throw e;
        }
    }

    private StreamListener getReplyListener(InetSocketAddress target) throws IOException {
        InetAddress localAddress;
        // Connecting a UDP socket sends nothing; it only chooses a route.
        try (DatagramChannel route = DatagramChannel.open().connect(target)) {
            localAddress = ((InetSocketAddress) route.getLocalAddress()).getAddress();
        }
        StreamListener listener = replyListeners.get(localAddress);
        if (listener == null) {
            listener = new StreamListener(
                    client, new InetSocketAddress(localAddress, 0), REPLY_STREAM_ID, this::onWelcome);
            replyListeners.put(localAddress, listener);
            listeners.add(listener);
        }
        return listener;
    }

    private boolean onWelcome(StreamListener listener, Image image, long welcome) {
        AeronConnection pending = FragmentType.of(welcome) == FragmentType.WELCOME
                ? pendingByToken.remove(FragmentType.decodeValue(welcome))
                : null;
        return pending != null && pending.attach(new FrameAssembler(client, listener, image));
    }

    private boolean accept(StreamListener listener, Image image, long hello, Supplier<ConnectionHandler> handlerFactory)
            throws IOException {
        int replyPort = (int) hello & ((1 << PORT_BITS) - 1);
        if (closing || FragmentType.of(hello) != FragmentType.HELLO || replyPort == 0) {
            return false;
        }
        checkPeerLimit();
        InetSocketAddress peerAddress = new InetSocketAddress(
                AeronClient.parseEndpoint(image.sourceIdentity()).getAddress(), replyPort);
        FragmentWriter writer = new FragmentWriter(client, peerAddress, REPLY_STREAM_ID);
        long welcome = FragmentType.WELCOME.encode(FragmentType.decodeValue(hello) >>> PORT_BITS);
        AeronConnection connection;
        try {
            connection =
                    new AeronConnection(handlerFactory.get(), listener.address(), peerAddress, writer, welcome, wake);
        } catch (RuntimeException e) {
            writer.close();
            throw e;
        }
        connections.add(connection);
        return connection.attach(new FrameAssembler(client, listener, image));
    }

    private void checkPeerLimit() throws IOException {
        if (connections.stream().filter(connection -> !connection.isReleased()).count() >= maxPeers) {
            throw new IOException(
                    "There are " + maxPeers + " connections already. Raise " + AeronTransportProvider.MAX_PEERS);
        }
    }

    /** Polls every listener and connection once, and returns the amount of work done. */
    int doWork() {
        long nowNanos = System.nanoTime();
        int workCount = 0;
        for (StreamListener listener : listeners) {
            workCount += listener.doWork(nowNanos);
        }
        for (AeronConnection connection : connections) {
            workCount += connection.doWork();
        }
        return nowNanos - lastCheckNanos < HEALTH_CHECK_INTERVAL_NANOS
                ? workCount
                : workCount + checkConnections(nowNanos);
    }

    private int checkConnections(long nowNanos) {
        lastCheckNanos = nowNanos;

        connections.forEach(connection -> connection.checkHealth(nowNanos));
        pendingByToken.values().removeIf(AeronConnection::isReleased);
        return connections.removeIf(AeronConnection::isReleased) ? 1 : 0;
    }

    /** Starts a graceful close of every connection, and returns whether any remains. */
    boolean closeGracefully() {
        if (!closing) {
            closing = true;
            connections.forEach(AeronConnection::close);
        }
        return !connections.isEmpty();
    }

    /** Closes all remaining connections and listeners at once. */
    void close(@Nullable Throwable cause) {
        try {
            connections.forEach(connection -> connection.release(cause));
            CloseHelper.closeAll(AeronClient::log, listeners);
        } finally {
            client.close();
        }
    }
}
