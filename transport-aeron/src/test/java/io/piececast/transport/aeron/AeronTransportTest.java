package io.piececast.transport.aeron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.aeron.driver.MediaDriver;
import io.aeron.protocol.HeaderFlyweight;
import io.aeron.protocol.SetupFlyweight;
import io.aeron.protocol.StatusMessageFlyweight;
import io.piececast.ConfigException;
import io.piececast.spi.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AeronTransportTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(ints = {1408, 1200})
    void framesSurviveLossAndNoDatagramIsLargerThanSet(int size) throws Exception {
        try (Transport server = EchoServer.startTransport();
                Transport client = EchoServer.startTransport("datagram.size=" + size);
                LossyRelay relay = new LossyRelay(server.listen(EchoServer.ANY_PORT, EchoServer::new))) {
            new EchoClient(client, relay.address()).exchange(30);
            assertThat(relay.droppedCount).hasValueGreaterThan(10);
            assertThat(relay.maxDatagramSize).hasValueBetween(size - 31, size);
        }
    }

    @Test
    void framesSurviveAReceiveBufferThatOverflows() throws Exception {
        try (Transport server = EchoServer.startTransport("receive.buffer=64k");
                Transport client = EchoServer.startTransport("receive.buffer=64k")) {
            InetSocketAddress address = server.listen(EchoServer.ANY_PORT, EchoServer::new);
            List<EchoClient> echoClients = Stream.generate(() -> new EchoClient(client, address))
                    .limit(8)
                    .toList();
            for (EchoClient echoClient : echoClients) {
                echoClient.send(10, 100_000);
            }
            for (EchoClient echoClient : echoClients) {
                echoClient.assertResponses();
            }
        }
    }

    @Test
    @SuppressWarnings("try")
    void anEmbeddedSenderReachesADriverWithASmallReceiveWindow() throws Exception {
        Path driverDirectory = directory.resolve("driver");
        try (MediaDriver driver =
                        StockDriver.launch(driverDirectory, new MediaDriver.Context().initialWindowLength(16 << 10));
                Transport server = EchoServer.startTransport("driver=" + driverDirectory);
                Transport client = EchoServer.startTransport()) {
            new EchoClient(client, server.listen(EchoServer.ANY_PORT, EchoServer::new)).exchange(5);
        }
    }

    @Test
    void listenerIgnoresMalformedPacketsAndOversizedLogs() throws Exception {
        try (Transport server = EchoServer.startTransport();
                Transport client = EchoServer.startTransport();
                DatagramChannel rawSocket = DatagramChannel.open().bind(EchoServer.ANY_PORT)) {
            InetSocketAddress address = server.listen(EchoServer.ANY_PORT, EchoServer::new);
            Random random = new Random(1);
            for (int i = 0; i < 100; i++) {
                byte[] garbage = new byte[8 + random.nextInt(100)];
                random.nextBytes(garbage);
                ByteBuffer header = ByteBuffer.wrap(garbage).order(ByteOrder.LITTLE_ENDIAN);
                header.putInt(0, random.nextInt(120) - 10).putInt(4, random.nextInt(8) << 16);
                rawSocket.send(header, address);
            }
            rawSocket.send(createSetupFrame(1, 1 << 30), address);
            rawSocket.send(createSetupFrame(2, AeronClient.TERM_SIZE), address);
            ByteBuffer response = ByteBuffer.allocate(100);
            rawSocket.receive(response);
            assertThat(new StatusMessageFlyweight(response).sessionId()).isEqualTo(2);
            new EchoClient(client, address).exchange(3);
        }
    }

    private static ByteBuffer createSetupFrame(int session, int termSize) {
        ByteBuffer bytes = ByteBuffer.allocate(SetupFlyweight.HEADER_LENGTH);
        new SetupFlyweight(bytes)
                .sessionId(session)
                .streamId(ConnectionManager.REQUEST_STREAM_ID)
                .termLength(termSize)
                .mtuLength(1408)
                .headerType(HeaderFlyweight.HDR_TYPE_SETUP)
                .frameLength(bytes.capacity());
        return bytes;
    }

    @Test
    void connectionsAreBoundedAndClosedOnesDoNotCount() throws Exception {
        try (Transport server = EchoServer.startTransport();
                Transport client = EchoServer.startTransport("max.peers=1")) {
            InetSocketAddress address = server.listen(EchoServer.ANY_PORT, EchoServer::new);
            EchoClient first = new EchoClient(client, address);
            first.exchange(1);
            assertThat(new EchoClient(client, address).closed.get())
                    .hasMessageContaining("piececast.transport.aeron.max.peers");
            first.opened.get().close();
            EchoClient.connectWithRetry(client, address).exchange(1);
        }
    }

    @Test
    void theDirectoryIsEmptyAfterClose() throws Exception {
        try (Transport transport = EchoServer.startTransport("dir=" + directory)) {
            new EchoClient(transport, transport.listen(EchoServer.ANY_PORT, EchoServer::new)).exchange(3);
            assertThat(directory).isNotEmptyDirectory();
        }
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aDirectoryThatCannotBeUsedNamesItsKey() throws IOException {
        Path file = Files.createFile(directory.resolve("file"));
        assertThatThrownBy(() -> EchoServer.startTransport("dir=" + file))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(file.toString(), "piececast.transport.aeron.dir");
    }

    @Test
    void anAbsentDriverNamesItsKey() {
        assertThatThrownBy(() -> EchoServer.startTransport("driver=" + directory))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(directory.toString(), "piececast.transport.aeron.driver");
    }

    @Test
    @SuppressWarnings("try")
    void listenerRebindsAfterExternalDriverRestart() throws Exception {
        Path driverDirectory = directory.resolve("driver");
        try (MediaDriver first = StockDriver.launch(driverDirectory);
                Transport server = EchoServer.startTransport("driver=" + driverDirectory);
                Transport client = EchoServer.startTransport()) {
            InetSocketAddress address = server.listen(EchoServer.ANY_PORT, EchoServer::new);
            EchoClient echoClient = new EchoClient(client, address);
            echoClient.exchange(30);
            first.close();
            assertThat(echoClient.closed.get()).isInstanceOf(IOException.class);
            try (MediaDriver second = StockDriver.launch(driverDirectory)) {
                EchoClient.connectWithRetry(client, address).exchange(30);
            }
        }
    }
}
