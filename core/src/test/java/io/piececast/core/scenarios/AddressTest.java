package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.net.InetAddresses;
import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.ConfigException;
import io.piececast.Counter;
import io.piececast.FetchException;
import io.piececast.config.Config;
import io.piececast.runtime.net.AddressResolver;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest extends ScenarioSupport {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @Test
    void anOriginBindsLoopbackAtItsFirstBroadcastAndAReceiverBindsItsLocalAddress() {
        InterceptingTransport originTransport = new InterceptingTransport();
        InterceptingTransport receiverTransport = new InterceptingTransport();
        BroadcastManager origin = open(originTransport);
        assertThat(originTransport.boundAddresses).isEmpty();

        assertIsRandom(
                resolveAt(open(receiverTransport), origin.broadcast(randomBytes(MIB)))
                        .value(),
                MIB);
        assertThat(List.of(originTransport, receiverTransport))
                .allSatisfy(transport -> assertThat(transport.boundAddresses)
                        .extracting(InetSocketAddress::getAddress)
                        .containsExactly(LOOPBACK));
    }

    @Test
    void advertisedAddressesWorkBehindPortMappings() throws IOException {
        int originPort = reserveClosedPort().getPort();
        int peerPort = reserveClosedPort().getPort();
        InterceptingTransport origin = new InterceptingTransport();
        InterceptingTransport peer = new InterceptingTransport();
        Supplier<InterceptingTransport> portMapping = () -> new InterceptingTransport() {
            @Override
            InetSocketAddress mapConnectAddress(InetSocketAddress requested) {
                return Map.of(originPort, origin, peerPort, peer)
                        .get(requested.getPort())
                        .boundAddresses
                        .get(0);
            }
        };
        Broadcast<byte[]> handle = open(origin, "advertised.host=localhost", "advertised.port=" + originPort)
                .broadcast(randomBytes(MIB));
        InterceptingTransport first = portMapping.get();
        assertIsRandom(
                resolveAt(open(first, "peer.advertised.host=127.0.0.1", "peer.advertised.port=" + peerPort), handle)
                        .value(),
                MIB);
        peer.boundAddresses.addAll(first.boundAddresses);
        BroadcastManager second = open(portMapping.get());

        assertIsRandom(resolveAt(second, handle).value(), MIB);
        assertThat(getCounter(second, Counter.BYTES_FROM_PEERS)).isPositive();
        assertThat(TokenEditor.decodeManifest(handle.token()).origins())
                .containsExactly(InetSocketAddress.createUnresolved("localhost", originPort));
    }

    @Test
    void theRespondingOneOfSeveralOriginAddressesIsUsed() throws IOException {
        String token = open().broadcast(randomBytes(MIB)).token();
        InetSocketAddress unresponsive = (InetSocketAddress)
                closeAfterTest(new ServerSocket(0, 1, LOOPBACK)).getLocalSocketAddress();
        InetSocketAddress anotherManager =
                TokenEditor.getOrigin(open().broadcast("other").token());
        String multiAddressToken = TokenEditor.withOrigins(
                token, unresponsive, reserveClosedPort(), anotherManager, TokenEditor.getOrigin(token));

        // Less than the 10 s after which the connection to the unresponsive address is closed.
        assertIsRandom(
                open("fetch.stall.timeout=9s")
                        .<byte[]>resolve(multiAddressToken)
                        .value(),
                MIB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.0.0.0", "::"})
    void aWildcardIsNeverAdvertised(String wildcard) {
        InterceptingTransport loopbackOnly = new InterceptingTransport() {
            @Override
            InetSocketAddress mapBindAddress(InetSocketAddress requested) {
                assertThat(requested.getAddress().isAnyLocalAddress()).isTrue();
                return new InetSocketAddress(LOOPBACK, 0);
            }
        };
        String token =
                open(loopbackOnly, "bind.host=" + wildcard).broadcast("value").token();

        assertThat(TokenEditor.decodeManifest(token).origins())
                .isNotEmpty()
                .noneMatch(address -> new InetSocketAddress(address.getHostString(), 0)
                        .getAddress()
                        .isAnyLocalAddress());
        for (String key : List.of("advertised.host=", "peer.advertised.host=")) {
            assertThatThrownBy(() -> open(key + wildcard))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining("wildcard");
        }
    }

    @Test
    void anUnresolvableHostIsReportedButDoesNotAffectStoredPieces() throws Exception {
        Broadcast<byte[]> handle = open("advertised.host=origin.test").broadcast(randomBytes(MIB));
        String token = handle.token();
        String hosts = Files.createFile(directory.resolve("hosts")).toString();

        launchJvm("-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.ttl=0", "cache.memory=0")
                .run(() -> {
                    Security.setProperty("networkaddress.cache.negative.ttl", "0");
                    Supplier<byte[]> read = () ->
                            BroadcastManager.getDefault().<byte[]>resolve(token).value();
                    assertThatThrownBy(read::get)
                            .isInstanceOf(FetchException.class)
                            .hasMessageContainingAll("origin.test", "piececast.advertised.host");

                    Files.writeString(Path.of(hosts), LOOPBACK.getHostAddress() + " origin.test");
                    awaitCollection(new WeakReference<>(read.get()));
                    Files.writeString(Path.of(hosts), "");
                    assertIsRandom(read.get(), MIB);
                });
    }

    @Test
    void aReceiverWhosePeerPortIsInUseWarnsAndStillUsesPeers() throws IOException {
        LogCapture logs = closeAfterTest(new LogCapture());
        Broadcast<byte[]> handle = open().broadcast(randomBytes(MIB));
        assertIsRandom(resolveAt(open(), handle).value(), MIB);
        BroadcastManager receiver = open(
                "peer.port=" + closeAfterTest(new ServerSocket(0, 1, LOOPBACK)).getLocalPort());

        assertIsRandom(resolveAt(receiver, handle).value(), MIB);
        assertThat(getCounter(receiver, Counter.BYTES_FROM_PEERS)).isPositive();
        assertThat(logs.warnings).singleElement().asString().contains("piececast.peer.port");
    }

    @Test
    void aReceiverTakesTheLowestFreePortOfARange() throws IOException {
        InetSocketAddress busy = (InetSocketAddress)
                closeAfterTest(new ServerSocket(0, 1, LOOPBACK)).getLocalSocketAddress();
        List<Integer> attemptedPorts = new CopyOnWriteArrayList<>();
        InterceptingTransport first = new InterceptingTransport() {
            @Override
            InetSocketAddress mapBindAddress(InetSocketAddress requested) {
                attemptedPorts.add(requested.getPort());
                return requested.getPort() < 7403 ? busy : new InetSocketAddress(LOOPBACK, 0);
            }
        };
        Broadcast<byte[]> handle = open().broadcast(randomBytes(MIB));
        assertIsRandom(resolveAt(open(first, "peer.port=7401-7416"), handle).value(), MIB);
        BroadcastManager second = open();

        assertIsRandom(resolveAt(second, handle).value(), MIB);
        assertThat(attemptedPorts).containsExactly(7401, 7402, 7403);
        assertThat(getCounter(second, Counter.BYTES_FROM_PEERS)).isPositive();
    }

    @Test
    void anAdvertisedPortMapsAWholeRange() {
        Config config =
                open("peer.port=7401-7416", "peer.advertised.port=17401").config();

        assertThat(AddressResolver.createPeerAddressMapper(config).apply(new InetSocketAddress(LOOPBACK, 7403)))
                .isEqualTo(new InetSocketAddress(LOOPBACK, 17403));
        assertThatThrownBy(() -> open("peer.port=7401-7416", "peer.advertised.port=65530"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("above 65535");
    }

    @Test
    void originAndPeersWorkOnIpv6Loopback() throws IOException {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddresses.forString("::1")) != null, "no IPv6 here");
        Broadcast<byte[]> handle = open("bind.host=[::1]").broadcast(randomBytes(MIB));
        assertIsRandom(resolveAt(open(), handle).value(), MIB);
        InterceptingTransport transport = new InterceptingTransport();
        BroadcastManager second = open(transport);

        assertIsRandom(resolveAt(second, handle).value(), MIB);
        assertThat(getCounter(second, Counter.BYTES_FROM_PEERS)).isPositive();
        assertThat(transport.boundAddresses.get(0).getAddress()).isInstanceOf(Inet6Address.class);
    }
}
