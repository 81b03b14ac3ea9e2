package io.piececast.runtime.net;

import static io.piececast.runtime.net.Scheduler.MILLISECOND;
import static io.piececast.runtime.net.Scheduler.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastId;
import io.piececast.Counter;
import io.piececast.runtime.metrics.MetricsRegistry;
import io.piececast.runtime.simulation.SimHost;
import io.piececast.runtime.simulation.SimNetwork;
import io.piececast.spi.BlockLease;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NetworkTest {
    private static final int MAX_UNAUTHENTICATED = 2;
    private static final Channel FIRST = Channel.createAuthenticated(createId(1), new byte[32], 0);
    private static final Channel SECOND_CHANNEL = Channel.createEncrypted(createId(2), new byte[32], 0);

    private final SimNetwork simulation = new SimNetwork(new SplittableRandom(1), MILLISECOND, 1);
    private final Node server = new Node();
    private final Node client = new Node();

    @BeforeEach
    void listen() throws IOException {
        server.network.listen(server.host.address);
    }

    @Test
    void channelsShareOneConnection() {
        PeerConnection connection = client.connect(server);
        assertThat(client.connect(server)).isSameAs(connection);
        client.send(connection, FIRST, "a");
        client.send(connection, SECOND_CHANNEL, "b");
        assertThat(server.received).containsExactly("1:a", "2:b");
    }

    @Test
    void anUnknownChannelIsReportedOnlyIfItIsEncrypted() {
        server.channels.clear();
        PeerConnection connection = client.connect(server);
        client.send(connection, FIRST, "a");
        client.send(connection, SECOND_CHANNEL, "b");
        assertThat(client.received).containsExactly("2 is unknown");

        server.channels.add(FIRST);
        client.send(connection, FIRST, "c");
        assertThat(server.received).containsExactly("1:c");
    }

    @Test
    void theOldestUnauthenticatedConnectionIsClosedAtTheLimit() {
        PeerConnection authenticated = client.connect(server);
        client.send(authenticated, FIRST, "a");
        List<PeerConnection> idle = new ArrayList<>();
        for (int count = 0; count <= MAX_UNAUTHENTICATED; count++) {
            idle.add(new Node().connect(server));
        }
        assertThat(idle).extracting(PeerConnection::isOpen).containsExactly(false, true, true);
        assertThat(authenticated.isOpen()).isTrue();
        assertThat(server.metrics.get(Counter.REJECTED_CONNECTIONS)).isEqualTo(1);
    }

    @Test
    void aSlowLoadDelaysOnlyItsOwnChannel() {
        PeerConnection connection = client.connect(server);
        List<Runnable> loads = new ArrayList<>();
        client.network.lock().run(() -> {
            connection.addUpload(new TextUpload(client.network.lock(), FIRST, "disk", false, loads::add));
            connection.addUpload(new TextUpload(client.network.lock(), SECOND_CHANNEL, "memory", true, loads::add));
        });
        client.send(connection, FIRST, "message");
        assertThat(server.received).containsExactly("2:piece+memory", "1:message");

        loads.removeFirst().run();
        simulation.events.runFor(SECOND);
        assertThat(server.received).endsWith("1:piece+disk");
        assertThat(client.metrics.get(Counter.BYTES_IN_FLIGHT)).isZero();
    }

    @Test
    void aReconnectorSkipsBadAddressesAndReconnectsAfterAPartition() {
        InetSocketAddress refusing = new Node().host.address;
        Reconnector reconnector = client.startReconnector(
                List.of(InetSocketAddress.createUnresolved("nowhere", 1), refusing, server.host.address));
        PeerConnection first = requireNonNull(reconnector.connection());
        assertThat(first.remoteAddress()).isEqualTo(server.host.address);

        simulation.partition(server.host, client.host);
        simulation.events.runFor(60 * SECOND);
        assertThat(reconnector.connection()).isNull();
        assertThat(reconnector.isAbsent()).isFalse();
        assertThat(reconnector.describeFailures()).contains("nowhere:1 (this name is unknown here)", "refused");

        simulation.heal(server.host, client.host);
        simulation.events.runFor(15 * SECOND);
        assertThat(reconnector.connection()).isNotNull().isNotSameAs(first);
    }

    @Test
    void aReconnectorFindsThatADeadEndpointIsAbsentAndStopsWhenClosed() {
        Reconnector reconnector = client.startReconnector(List.of(server.host.address));
        server.host.kill();
        simulation.events.runFor(SECOND);
        assertThat(reconnector.isAbsent()).isTrue();

        client.network.lock().run(reconnector::close);
        assertThat(simulation.events.runUntil(simulation.events::isIdle, 10 * SECOND))
                .isTrue();
    }

    private static BroadcastId createId(int number) {
        return new BroadcastId(new UUID(0, 0), number);
    }

    private record TextUpload(ProtocolLock lock, Channel channel, String text, boolean inMemory, Executor loadExecutor)
            implements Upload {
        @Override
        public Optional<BlockLease> loadIfInMemory() {
            return inMemory ? load() : Optional.empty();
        }

        @Override
        public Optional<BlockLease> load() {
            assertThat(lock.isHeld()).isFalse();
            return Optional.of(BlockLease.of(UTF_8.encode(text), () -> {}));
        }

        @Override
        public ByteBuffer createMessage(boolean loaded) {
            return UTF_8.encode("piece+");
        }
    }

    private record RecordingHandler(Channel channel, List<String> received) implements ChannelHandler {
        @Override
        public void onMessage(PeerConnection connection, ByteBuffer message, ByteBuffer payload) {
            received.add(channel.id().number() + ":" + UTF_8.decode(message) + UTF_8.decode(payload));
        }

        @Override
        public void onUnknownChannel(PeerConnection connection) {
            received.add(channel.id().number() + " is unknown");
        }
    }

    private final class Node implements Reconnector.Listener {
        final SimHost host = simulation.addHost(1e8);
        final MetricsRegistry metrics = new MetricsRegistry();
        final Network network = host.createNetwork(
                new UUID(1, simulation.hosts.size()),
                new NetworkContext.Limits(Duration.ofSeconds(30), MAX_UNAUTHENTICATED, 1 << 20),
                metrics);
        final List<Channel> channels = new ArrayList<>(List.of(FIRST, SECOND_CHANNEL));
        final List<String> received = new ArrayList<>();
        private Reconnector reconnector;

        Node() {
            network.addResolver((_, id) -> channels.stream()
                    .filter(channel -> channel.id().equals(id))
                    .map(channel -> new RecordingHandler(channel, received))
                    .findAny()
                    .orElse(null));
        }

        PeerConnection connect(Node other) {
            PeerConnection connection = network.lock().call(() -> network.getOrConnect(other.host.address));
            simulation.events.runFor(100 * MILLISECOND);
            return connection;
        }

        void send(PeerConnection connection, Channel channel, String text) {
            network.lock().run(() -> connection.send(channel, UTF_8.encode(text)));
            simulation.events.runFor(100 * MILLISECOND);
        }

        Reconnector startReconnector(List<InetSocketAddress> addresses) {
            reconnector = new Reconnector(network, callback -> callback.accept(addresses), this);
            network.lock().run(reconnector::connectNow);
            simulation.events.runFor(SECOND);
            return reconnector;
        }

        @Override
        public void onCandidate(PeerConnection candidate) {
            reconnector.accept(candidate);
            candidate.send(FIRST, UTF_8.encode("hello"));
        }

        @Override
        public void onConnectionLost() {}

        @Override
        public void onRoundFailed() {}
    }
}
