package io.piececast.transport.aeron;

import io.piececast.spi.Transport;
import java.net.InetSocketAddress;

/** A program that fills its heap while two transports are connected, frees it, and exits with 0 if they work again. */
final class HeapExhaustion {
    /** Longer than the embedded driver's timer interval, so that both transports allocate in this time. */
    private static final long EXHAUSTION_MILLIS = 700;

    private static Object[] retained;

    private HeapExhaustion() {}

    public static void main(String[] unused) throws Exception {
        try (Transport server = EchoServer.startTransport();
                Transport client = EchoServer.startTransport()) {
            InetSocketAddress address = server.listen(EchoServer.ANY_PORT, EchoServer::new);
            new EchoClient(client, address).exchange(1);
            // Resolves the method while there is heap for that.
            Thread.sleep(0);
            fillHeap();
            Thread.sleep(EXHAUSTION_MILLIS);
            retained = null;
            EchoClient.connectWithRetry(client, address).exchange(3);
        }
    }

    private static void fillHeap() {
        for (int length = 1 << 16; length > 0; ) {
            try {
                Object[] block = new Object[length];
                block[0] = retained;
                retained = block;
            } catch (OutOfMemoryError _) {
                length /= 4;
            }
        }
    }
}
