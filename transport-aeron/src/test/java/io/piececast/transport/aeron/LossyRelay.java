package io.piececast.transport.aeron;

import io.piececast.spi.DaemonThreads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** Relays datagrams between one sender and a target, and drops, duplicates or delays some. */
final class LossyRelay implements AutoCloseable {
    final AtomicInteger maxDatagramSize = new AtomicInteger();
    final AtomicInteger droppedCount = new AtomicInteger();

    private final DatagramChannel socket = DatagramChannel.open().bind(EchoServer.ANY_PORT);
    private final InetSocketAddress target;

    LossyRelay(InetSocketAddress target) throws IOException {
        this.target = target;
        socket.setOption(StandardSocketOptions.SO_RCVBUF, 1 << 20);
        new DaemonThreads("relay").newThread(this::relay).start();
    }

    InetSocketAddress address() throws IOException {
        return (InetSocketAddress) socket.getLocalAddress();
    }

    private void relay() {
        Random random = new Random(1);
        ByteBuffer datagram = ByteBuffer.allocate(1 << 16);
        ByteBuffer delayed = null;
        SocketAddress sender = null;
        try {
            while (true) {
                SocketAddress from = socket.receive(datagram.clear());
                maxDatagramSize.accumulateAndGet(datagram.flip().remaining(), Math::max);
                boolean forward = !from.equals(target);
                sender = forward ? from : sender;
                SocketAddress to = forward ? target : sender;
                int roll = random.nextInt(100);
                if (roll < 2) {
                    droppedCount.incrementAndGet();
                } else if (roll == 2 && forward) {
                    if (delayed != null) {
                        socket.send(delayed, target);
                    }
                    delayed = ByteBuffer.wrap(Arrays.copyOf(datagram.array(), datagram.limit()));
                } else {
                    socket.send(datagram, to);
                    if (roll == 3) {
                        socket.send(datagram.rewind(), to);
                    }
                }
            }
        } catch (IOException expected) {
            // The relay was closed.
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
