package io.piececast.testkit;

import io.piececast.spi.BlockLease;
import io.piececast.spi.Connection;
import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.DaemonThreads;
import io.piececast.spi.Transport;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** An in-memory transport that is correct except for one flaw. */
final class FlawedTransport implements Transport {
    enum TransportFlaw {
        NONE,
        DROPS_A_FRAME,
        REPEATS_A_FRAME,
        IGNORES_THE_POSITION,
        READS_A_CLOSED_LEASE,
        LEAKS_LEASES,
        CLOSES_LEASES_ON_THE_CALLER,
        CLOSES_A_REJECTED_LEASE,
        NO_BACK_PRESSURE,
        OMITS_ON_WRITABLE,
        CACHES_THE_FRAME_LIMIT,
        CALLS_ON_CLOSE_TWICE,
        HIDES_THE_CAUSE,
        WRONG_CONNECT_EXCEPTION,
        BINDS_AN_ADDRESS_TWICE,
        LEAKS_A_THREAD
    }

    record FlawedListener(FlawedTransport owner, Supplier<ConnectionHandler> handlers) {}

    private static final int MAX_QUEUED_BYTES = 1 << 20;

    private final TransportFlaw flaw;
    private final Map<InetSocketAddress, FlawedListener> network;
    private final Set<FlawedEndpoint> endpoints = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor loop = new ThreadPoolExecutor(
            1,
            1,
            5,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DaemonThreads("flawed"),
            new ThreadPoolExecutor.DiscardPolicy());

    FlawedTransport(TransportFlaw flaw, Map<InetSocketAddress, FlawedListener> network) {
        this.flaw = flaw;
        this.network = network;
        loop.allowCoreThreadTimeOut(true);
    }

    @Override
    public InetSocketAddress listen(InetSocketAddress address, Supplier<ConnectionHandler> handlers)
            throws IOException {
        InetSocketAddress bound =
                address.getPort() == 0 ? new InetSocketAddress(address.getAddress(), network.size() + 1) : address;
        if (network.putIfAbsent(bound, new FlawedListener(this, handlers)) != null
                && flaw != TransportFlaw.BINDS_AN_ADDRESS_TWICE) {
            throw new IOException(bound + " is in use");
        }
        return bound;
    }

    @Override
    public void connect(InetSocketAddress address, ConnectionHandler handler) {
        FlawedEndpoint client = new FlawedEndpoint(handler, address);
        loop.execute(() -> {
            FlawedListener listener = network.get(address);
            if (listener == null) {
                client.terminate(
                        flaw == TransportFlaw.WRONG_CONNECT_EXCEPTION ? new IOException() : new ConnectException());
                return;
            }
            FlawedEndpoint server =
                    listener.owner().new FlawedEndpoint(listener.handlers().get(), address);
            client.peer = server;
            server.peer = client;
            server.runOnLoop(() -> server.handler.onOpen(server));
            handler.onOpen(client);
        });
    }

    @Override
    public void close() {
        network.values().removeIf(listener -> listener.owner() == this);
        endpoints.forEach(FlawedEndpoint::close);
        if (flaw != TransportFlaw.LEAKS_A_THREAD) {
            loop.shutdown();
        }
        try {
            loop.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private final class FlawedEndpoint implements Connection {
        private final ConnectionHandler handler;
        private final InetSocketAddress address;
        private final int initialFrameLimit;
        private volatile FlawedEndpoint peer;
        private long queuedBytes;
        private boolean returnedFull;
        private boolean closing;
        private boolean terminated;
        private int sentCount;

        FlawedEndpoint(ConnectionHandler handler, InetSocketAddress address) {
            this.handler = handler;
            this.address = address;
            this.initialFrameLimit = handler.maxFrameSize();
            endpoints.add(this);
        }

        @Override
        public synchronized SendResult send(ByteBuffer head, BlockLease body) {
            if (closing || (queuedBytes >= MAX_QUEUED_BYTES && flaw != TransportFlaw.NO_BACK_PRESSURE)) {
                if (body != null && flaw == TransportFlaw.CLOSES_A_REJECTED_LEASE) {
                    loop.execute(body::close);
                }
                returnedFull = true;
                return closing ? SendResult.CLOSED : SendResult.FULL;
            }
            ByteBuffer bodyBytes = body == null ? ByteBuffer.allocate(0) : body.bytes();
            ByteBuffer headBytes = flaw == TransportFlaw.IGNORES_THE_POSITION ? head.rewind() : head;
            ByteBuffer frame = ByteBuffer.allocate(headBytes.remaining() + bodyBytes.remaining());
            boolean isTenthFrame = ++sentCount == 10;
            queuedBytes += frame.capacity();
            if (body != null && flaw == TransportFlaw.CLOSES_LEASES_ON_THE_CALLER) {
                frame.put(headBytes).put(bodyBytes);
                body.close();
            }
            loop.execute(() -> {
                if (body != null && flaw == TransportFlaw.READS_A_CLOSED_LEASE) {
                    body.close();
                }
                frame.put(headBytes).put(bodyBytes).flip();
                if (body != null && flaw != TransportFlaw.LEAKS_LEASES) {
                    body.close();
                }
                int copyCount = isTenthFrame && flaw == TransportFlaw.DROPS_A_FRAME
                        ? 0
                        : isTenthFrame && flaw == TransportFlaw.REPEATS_A_FRAME ? 2 : 1;
                for (int i = 0; i < copyCount; i++) {
                    peer.runOnLoop(() -> peer.receive(frame.duplicate()));
                }
                peer.runOnLoop(() -> runOnLoop(() -> onDelivered(frame.capacity())));
            });
            return SendResult.SENT;
        }

        private void receive(ByteBuffer frame) {
            if (frame.remaining()
                    > (flaw == TransportFlaw.CACHES_THE_FRAME_LIMIT ? initialFrameLimit : handler.maxFrameSize())) {
                throw new IllegalStateException("too large");
            }
            handler.onFrame(frame);
        }

        private void onDelivered(int size) {
            synchronized (this) {
                queuedBytes -= size;
                if (!returnedFull || queuedBytes >= MAX_QUEUED_BYTES || flaw == TransportFlaw.OMITS_ON_WRITABLE) {
                    return;
                }
                returnedFull = false;
            }
            handler.onWritable();
        }

        private void runOnLoop(Runnable call) {
            loop.execute(() -> {
                try {
                    if (!terminated) {
                        call.run();
                    }
                } catch (RuntimeException e) {
                    terminate(flaw == TransportFlaw.HIDES_THE_CAUSE ? null : e);
                }
            });
        }

        private void terminate(Throwable cause) {
            if (terminated && flaw != TransportFlaw.CALLS_ON_CLOSE_TWICE) {
                return;
            }
            terminated = true;
            synchronized (this) {
                closing = true;
            }
            if (peer != null) {
                peer.runOnLoop(() -> peer.terminate(null));
            }
            try {
                handler.onClose(cause);
            } catch (RuntimeException expected) {
                // The connection has ended already.
            }
        }

        @Override
        public InetSocketAddress localAddress() {
            return address;
        }

        @Override
        public InetSocketAddress remoteAddress() {
            return address;
        }

        @Override
        public synchronized void close() {
            closing = true;
            loop.execute(() -> terminate(null));
        }
    }
}
