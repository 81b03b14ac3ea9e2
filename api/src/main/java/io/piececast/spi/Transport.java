package io.piececast.spi;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.util.function.Supplier;

/**
 * Delivers frames between two peers: complete, in order and exactly once, or the connection closes. It knows no
 * protocol and needs no security, since frames are authenticated and encrypted before it sees them.
 *
 * <p>Safe to call from any thread, and from within a handler. Callers hold locks that handlers acquire, so no method
 * here or on {@link Connection} calls a handler or closes a lease on the calling thread, and none but {@link #close}
 * waits for a thread that runs handlers. Its threads are daemons, with names that start with {@code piececast-}.
 */
public interface Transport extends AutoCloseable {
    /**
     * Accepts connections at a resolved address, which may be a wildcard, until the transport is closed. May be called
     * for several addresses.
     *
     * @param address port 0 selects a free port
     * @param handlers supplies the handler of each accepted connection
     * @return the address that was bound
     * @throws IOException if the address is in use or is not local
     */
    InetSocketAddress listen(InetSocketAddress address, Supplier<ConnectionHandler> handlers) throws IOException;

    /**
     * Starts to connect to a resolved address and returns at once. Within 10 seconds the handler receives {@code onOpen},
     * or {@code onClose} with the cause: a {@link ConnectException} if it seems that nothing listens there.
     */
    void connect(InetSocketAddress address, ConnectionHandler handler);

    /**
     * Closes every listener and connection, after a brief attempt to deliver the queued frames, and ends the
     * transport's threads. When it returns, every lease is closed and every handler has received {@code onClose}.
     * Idempotent. Never called from a handler, and no {@code listen} or {@code connect} follows it.
     */
    @Override
    void close();
}
