package io.piececast.transport.netty;

import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.DaemonThreads;
import io.piececast.spi.Transport;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Distributes listeners and connections over a few event loops, and closes them all in {@link #close}. */
final class NettyTransport implements Transport {
    private static final int BACKLOG = 4096;
    private static final long CLOSE_TIMEOUT_SECONDS = 10;

    private final List<IoLoop> loops;
    private final AtomicInteger nextLoopIndex = new AtomicInteger();
    private final Set<NettyConnection> connections = ConcurrentHashMap.newKeySet();
    private final Queue<Acceptor> acceptors = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    NettyTransport(int threadCount) {
        ThreadFactory factory = new DaemonThreads("netty");
        loops = Stream.generate(() -> new IoLoop(factory)).limit(threadCount).toList();
    }

    @Override
    public InetSocketAddress listen(InetSocketAddress address, Supplier<ConnectionHandler> handlerFactory)
            throws IOException {
        requireOpen();
        if (address.isUnresolved()) {
            throw new UnknownHostException(address.getHostString());
        }
        // Bound here and registered later, since the caller may be an event loop and must not wait for one.
        ServerSocketChannel socket = openServerSocket(address);
        try {
            InetSocketAddress bound =
                    (InetSocketAddress) socket.bind(address, BACKLOG).getLocalAddress();
            Acceptor acceptor = new Acceptor(
                    nextLoop(), socket, channel -> newConnection(handlerFactory).initAccepted(channel));
            acceptors.add(acceptor);
            acceptor.start();
            return bound;
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    @Override
    public void connect(InetSocketAddress address, ConnectionHandler handler) {
        requireOpen();
        newConnection(() -> handler).connect(address);
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        // Listeners go first, so that no connection appears while the others close.
        awaitAll(acceptors.stream().map(Acceptor::close));
        awaitAll(connections.stream().map(connection -> {
            connection.close();
            return connection.closeFuture();
        }));
        awaitAll(loops.stream().map(IoLoop::stop));
        loops.forEach(IoLoop::join);
    }

    private NettyConnection newConnection(Supplier<ConnectionHandler> handlerFactory) {
        NettyConnection connection = new NettyConnection(nextLoop(), handlerFactory, connections::remove);
        connections.add(connection);
        return connection;
    }

    private IoLoop nextLoop() {
        return loops.get(Math.floorMod(nextLoopIndex.getAndIncrement(), loops.size()));
    }

    private void requireOpen() {
        if (closed.get()) {
            throw new IllegalStateException("The transport is closed.");
        }
    }

    /** The family is explicit, or a socket bound to 0.0.0.0 would listen on IPv6 too. */
    private static ServerSocketChannel openServerSocket(InetSocketAddress address) throws IOException {
        boolean ipv4 = address.getAddress() instanceof Inet4Address;
        try {
            return ServerSocketChannel.open(ipv4 ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6);
        } catch (UnsupportedOperationException e) {
            throw new IOException("Cannot listen at " + address + ": " + e.getMessage(), e);
        }
    }

    /** Ignores interrupts, but has a timeout, since a handler may be blocked. */
    private static void awaitAll(Stream<CompletableFuture<?>> futures) {
        CompletableFuture<Void> all = CompletableFuture.allOf(futures.toArray(CompletableFuture[]::new));
        BoundedWaits.awaitUninterruptibly(
                CLOSE_TIMEOUT_SECONDS, timeoutNanos -> all.get(timeoutNanos, TimeUnit.NANOSECONDS));
    }
}
