package io.piececast.transport.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.Transport;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The transport's thread survives errors and interrupts, and its listeners keep their addresses. */
@Timeout(60)
class RecoveryTest {
    @Test
    void listenerRebindsAfterAnErrorThatAlsoBreaksLogging() throws Exception {
        Logger logger = Logger.getLogger(AeronClient.LOG.getName());
        AtomicBoolean failNextAccept = new AtomicBoolean();
        CompletableFuture<Thread> failedThread = new CompletableFuture<>();
        try (Transport server = EchoServer.startTransport();
                Transport client = EchoServer.startTransport()) {
            InetSocketAddress address = server.listen(EchoServer.ANY_PORT, () -> {
                if (failNextAccept.getAndSet(false)) {
                    failedThread.complete(Thread.currentThread());
                    // It must neither make the retries spin nor stop the next client.
                    Thread.currentThread().interrupt();
                    throw new OutOfMemoryError("thrown by the test");
                }
                return new EchoServer();
            });
            EchoClient established = new EchoClient(client, address);
            established.exchange(1);
            logger.setFilter(_ -> {
                if (Thread.currentThread() == failedThread.getNow(null)) {
                    throw new OutOfMemoryError("thrown by the test");
                }
                return true;
            });
            failNextAccept.set(true);
            new EchoClient(client, address);

            assertThat(established.closed.get()).isNotNull();
            EchoClient.connectWithRetry(client, address).exchange(3);
        } finally {
            logger.setFilter(null);
        }
    }

    @Test
    void aListenerKeepsServingAfterInterrupts() throws Exception {
        CompletableFuture<Thread> serverThread = new CompletableFuture<>();
        try (Transport server = EchoServer.startTransport();
                Transport client = EchoServer.startTransport()) {
            InetSocketAddress address = server.listen(EchoServer.ANY_PORT, () -> {
                serverThread.complete(Thread.currentThread());
                return new EchoServer();
            });
            new EchoClient(client, address).exchange(1);
            for (int round = 0; round < 3; round++) {
                serverThread.get().interrupt();
                EchoClient.connectWithRetry(client, address).exchange(1);
            }
        }
    }
}
