package io.piececast.transport.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.Connection;
import io.piececast.spi.Transport;
import io.piececast.spi.support.ByteArrayPool;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the transport against plain sockets, which can send invalid input. */
class NettyWireTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final Transport transport = new NettyTransport(2);

    @AfterEach
    void closeTransport() {
        transport.close();
    }

    @Test
    void framesAreReassembledAtAnyReadBoundary() throws ProtocolException {
        Random random = new Random(1);
        List<ByteBuffer> sent = new ArrayList<>();
        ByteBuffer wire = ByteBuffer.allocate(8 << 20);
        for (int i = 0; i < 2000; i++) {
            byte[] frame = new byte[1 + random.nextInt(1 << random.nextInt(12))];
            random.nextBytes(frame);
            sent.add(ByteBuffer.wrap(frame));
            wire.putInt(frame.length).put(frame);
        }
        Iterator<ByteBuffer> expected = sent.iterator();
        FrameCountingHandler handler = new FrameCountingHandler() {
            @Override
            public void onFrame(ByteBuffer frame) {
                assertThat(frame.hasArray()).isTrue();
                assertThat(frame).isEqualTo(expected.next());
            }
        };
        FrameReader reader = new FrameReader(new ByteArrayPool(1 << 20));
        for (wire.flip(); wire.hasRemaining(); ) {
            ByteBuffer read = wire.slice(
                    wire.position(), Math.min(wire.remaining(), 1 + random.nextInt(1 << random.nextInt(10))));
            wire.position(wire.position() + read.remaining());
            while (read.hasRemaining()) {
                reader.read(read, handler);
            }
        }
        assertThat(expected).isExhausted();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE, Connection.MAX_FRAME_SIZE + 1})
    void invalidLengthClosesTheConnection(int length) throws IOException {
        FrameCountingHandler server = new FrameCountingHandler();
        try (Socket socket = connect(server)) {
            new DataOutputStream(socket.getOutputStream()).writeInt(length);
            assertThat(server.closed.join()).containsInstanceOf(ProtocolException.class);
        }
    }

    @Test
    void closeInMidFrameIsReportedAsFailure() throws IOException {
        FrameCountingHandler server = new FrameCountingHandler();
        try (Socket socket = connect(server)) {
            socket.getOutputStream().write(new byte[] {0, 0, 0, 2, 1});
        }
        assertThat(server.closed.join()).containsInstanceOf(EOFException.class);
        assertThat(server.frames.availablePermits()).isZero();
    }

    @Test
    void closeEndsAConnectionWhosePeerNeitherReadsNorCloses() throws IOException {
        FrameCountingHandler server = new FrameCountingHandler();
        try (Socket socket = connect(server)) {
            assertThat(server.offer(ByteBuffer.allocate(32 << 20))).isEqualTo(Connection.SendResult.SENT);
            assertThat(server.offer(ByteBuffer.allocate(1))).isEqualTo(Connection.SendResult.FULL);
            server.opened.join().close();
            assertThat(server.closed.join()).isEmpty();
            assertThat(socket.getInputStream().transferTo(OutputStream.nullOutputStream()))
                    .isLessThan(32 << 20);
        }
    }

    @Test
    void failingHandlerFactoryClosesOnlyOneConnection() throws IOException {
        AtomicBoolean first = new AtomicBoolean(true);
        FrameCountingHandler server = new FrameCountingHandler();
        InetSocketAddress address = transport.listen(ANY_PORT, () -> {
            if (first.getAndSet(false)) {
                throw new IllegalStateException("thrown by the test");
            }
            return server;
        });
        try (Socket socket = new Socket(address.getAddress(), address.getPort())) {
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
        FrameCountingHandler.connect(transport, address).offer(ByteBuffer.allocate(1));
        server.frames.acquireUninterruptibly();
        assertThat(server.closed).isNotDone();
    }

    private Socket connect(FrameCountingHandler server) throws IOException {
        InetSocketAddress address = transport.listen(ANY_PORT, () -> server);
        return new Socket(address.getAddress(), address.getPort());
    }
}
