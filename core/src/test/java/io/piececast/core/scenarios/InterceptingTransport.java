package io.piececast.core.scenarios;

import io.piececast.config.ConfigKey;
import io.piececast.spi.Connection;
import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.PluginContext;
import io.piececast.spi.Transport;
import io.piececast.spi.TransportProvider;
import io.piececast.transport.netty.NettyTransportProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** The Netty transport, with hooks to observe, modify or delay received frames, and to remap addresses. */
class InterceptingTransport implements TransportProvider {
    final List<InetSocketAddress> boundAddresses = new CopyOnWriteArrayList<>();

    /** Runs on the transport's thread, and may change {@code frame}. */
    void onReceive(Connection from, byte[] frame) {}

    InetSocketAddress mapBindAddress(InetSocketAddress requested) {
        return requested;
    }

    InetSocketAddress mapConnectAddress(InetSocketAddress requested) {
        return requested;
    }

    static boolean isPiece(byte[] frame) {
        return frame.length > ScenarioSupport.PIECE_SIZE / 2;
    }

    /** Returns a transport that blocks at {@code pausePoint} after it has delivered {@code pieceCount} pieces. */
    static InterceptingTransport pausingAfter(int pieceCount, PausePoint pausePoint) {
        AtomicInteger receivedCount = new AtomicInteger();
        return new InterceptingTransport() {
            @Override
            void onReceive(Connection from, byte[] frame) {
                if (isPiece(frame) && receivedCount.getAndIncrement() >= pieceCount) {
                    pausePoint.pause();
                }
            }
        };
    }

    @Override
    public String name() {
        return "netty";
    }

    @Override
    public List<ConfigKey<?>> keys() {
        return new NettyTransportProvider().keys();
    }

    @Override
    public Transport create(PluginContext context) {
        Transport delegate = new NettyTransportProvider().create(context);
        return new Transport() {
            @Override
            public InetSocketAddress listen(InetSocketAddress address, Supplier<ConnectionHandler> handlers)
                    throws IOException {
                InetSocketAddress bound =
                        delegate.listen(mapBindAddress(address), () -> new InterceptingHandler(handlers.get()));
                boundAddresses.add(bound);
                return bound;
            }

            @Override
            public void connect(InetSocketAddress address, ConnectionHandler handler) {
                delegate.connect(mapConnectAddress(address), new InterceptingHandler(handler));
            }

            @Override
            public void close() {
                delegate.close();
            }
        };
    }

    private final class InterceptingHandler implements ConnectionHandler {
        private final ConnectionHandler delegate;
        private Connection connection;

        InterceptingHandler(ConnectionHandler delegate) {
            this.delegate = delegate;
        }

        @Override
        public void onOpen(Connection opened) {
            connection = opened;
            delegate.onOpen(opened);
        }

        @Override
        public int maxFrameSize() {
            return delegate.maxFrameSize();
        }

        @Override
        public void onFrame(ByteBuffer frame) {
            byte[] copy = new byte[frame.remaining()];
            frame.get(copy);
            onReceive(connection, copy);
            delegate.onFrame(ByteBuffer.wrap(copy));
        }

        @Override
        public void onWritable() {
            delegate.onWritable();
        }

        @Override
        public void onClose(Throwable cause) {
            delegate.onClose(cause);
        }
    }
}
