package io.piececast.examples.plugins;

import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.DaemonThreads;
import io.piececast.spi.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Blocking TCP sockets, with two threads for each connection. That is simple, and suits a few dozen peers. */
final class SocketTransport implements Transport {
    private static final System.Logger LOG = System.getLogger("io.piececast.examples");

    private final ExecutorService acceptThreads = Executors.newCachedThreadPool(new DaemonThreads("socket-accept"));
    private final ExecutorService connectionThreads = Executors.newCachedThreadPool(new DaemonThreads("socket"));
    private final Queue<ServerSocket> listeners = new ConcurrentLinkedQueue<>();
    private final Set<SocketConnection> connections = ConcurrentHashMap.newKeySet();

    @Override
    public InetSocketAddress listen(InetSocketAddress address, Supplier<ConnectionHandler> handlers)
            throws IOException {
        ServerSocket listener = new ServerSocket(address.getPort(), 0, address.getAddress());
        listeners.add(listener);
        acceptThreads.execute(() -> {
            try {
                while (true) {
                    Socket socket = listener.accept();
                    startConnection(socket, null, handlers.get());
                }
            } catch (IOException e) {
                LOG.log(
                        listener.isClosed() ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING,
                        "No longer listening",
                        e);
            }
        });
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    @Override
    public void connect(InetSocketAddress address, ConnectionHandler handler) {
        startConnection(new Socket(), address, handler);
    }

    @Override
    public void close() {
        listeners.forEach(SocketTransport::closeOrLog);
        shutDownAndWait(acceptThreads);
        connections.forEach(SocketConnection::close);
        if (!shutDownAndWait(connectionThreads)) {
            connections.forEach(connection -> connection.abort(null));
            shutDownAndWait(connectionThreads);
        }
    }

    static void closeOrLog(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.log(System.Logger.Level.DEBUG, "Cannot close " + socket, e);
        }
    }

    private void startConnection(Socket socket, @Nullable InetSocketAddress target, ConnectionHandler handler) {
        SocketConnection connection = new SocketConnection(socket, handler);
        connections.add(connection);
        connectionThreads.execute(() -> {
            try {
                connection.run(target);
            } finally {
                connections.remove(connection);
            }
        });
    }

    private static boolean shutDownAndWait(ExecutorService pool) {
        pool.shutdown();
        try {
            return pool.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
