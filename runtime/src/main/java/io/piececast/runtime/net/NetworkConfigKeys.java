package io.piececast.runtime.net;

import static io.piececast.runtime.net.PortRange.MAX_PORT;

import com.google.common.net.InetAddresses;
import io.piececast.config.ConfigKey;
import java.time.Duration;
import java.util.List;

/** The addresses and timeouts that broadcasts and feeds share. */
public final class NetworkConfigKeys {
    private static final Duration MIN_TIMEOUT = Duration.ofMillis(100);
    private static final Duration MAX_TIMEOUT = Duration.ofDays(365);

    public static final ConfigKey<String> BIND_HOST = ConfigKey.of(
                    "piececast.bind.host", "host", NetworkConfigKeys::parseHost)
            .defaultDescribedAs("loopback")
            .doc("Where an origin listens. Set it to serve other hosts; 0.0.0.0 takes every interface.");
    public static final ConfigKey<Integer> BIND_PORT = ConfigKey.ofInt("piececast.bind.port", 0, MAX_PORT)
            .defaultValue(0)
            .doc("The port at which an origin listens. 0 takes a free one.");
    public static final ConfigKey<String> ADVERTISED_HOST = ConfigKey.of(
                    "piececast.advertised.host", "host", NetworkConfigKeys::parseReachableHost)
            .defaultDescribedAs("bind.host, or each interface's address if that is a wildcard")
            .doc("The origin's address as receivers reach it, which goes into handles.");
    public static final ConfigKey<Integer> ADVERTISED_PORT = ConfigKey.ofInt("piececast.advertised.port", 1, MAX_PORT)
            .defaultDescribedAs("the bound port")
            .doc("The origin's port as receivers reach it.");
    public static final ConfigKey<PortRange> PEER_PORT = ConfigKey.of(
                    "piececast.peer.port", "port or range", PortRange::parse)
            .defaultValue(PortRange.EPHEMERAL)
            .doc(
                    "The port at which a receiver listens for other receivers. 0 takes a free one, and a range such as 7401-7416 its lowest free one.");
    public static final ConfigKey<String> PEER_ADVERTISED_HOST = ConfigKey.of(
                    "piececast.peer.advertised.host", "host", NetworkConfigKeys::parseReachableHost)
            .defaultDescribedAs("the address by which it reached the origin")
            .doc("A receiver's address as other receivers reach it.");
    public static final ConfigKey<Integer> PEER_ADVERTISED_PORT = ConfigKey.ofInt(
                    "piececast.peer.advertised.port", 1, MAX_PORT)
            .defaultDescribedAs("the bound port")
            .doc(
                    "A receiver's port as other receivers reach it. If peer.port is a range, the start of an equally long one.");
    public static final ConfigKey<Duration> STALL_TIMEOUT = ConfigKey.ofDuration(
                    "piececast.fetch.stall.timeout", MIN_TIMEOUT, MAX_TIMEOUT)
            .defaultValue(Duration.ofSeconds(30))
            .doc("A fetch fails after this long with no new piece. It has no total timeout.");
    public static final ConfigKey<Duration> ORPHAN_TIMEOUT = ConfigKey.ofDuration(
                    "piececast.orphan.timeout", MIN_TIMEOUT, MAX_TIMEOUT)
            .defaultValue(Duration.ofMinutes(5))
            .doc("A receiver drops a broadcast whose origin has been gone this long, once no handle here holds it.");
    public static final ConfigKey<Integer> MAX_UNAUTHENTICATED = ConfigKey.ofInt(
                    "piececast.network.max.unproven", 1, 1_000_000)
            .defaultValue(512)
            .doc("How many connections may be open that have not authenticated yet. Past it, the oldest is closed.");
    public static final ConfigKey<Long> MAX_IN_FLIGHT = ConfigKey.ofSize(
                    "piececast.network.max.inflight", 1, Long.MAX_VALUE)
            .defaultValue(8L << 20)
            .doc("Bytes of pieces waiting in the transport. Past it, each connection gets one piece at a time.");

    /** The runtime declares these keys for every manager. */
    public static final List<ConfigKey<?>> ALL = List.of(
            BIND_HOST,
            BIND_PORT,
            ADVERTISED_HOST,
            ADVERTISED_PORT,
            PEER_PORT,
            PEER_ADVERTISED_HOST,
            PEER_ADVERTISED_PORT,
            STALL_TIMEOUT,
            ORPHAN_TIMEOUT,
            MAX_UNAUTHENTICATED,
            MAX_IN_FLIGHT);

    private NetworkConfigKeys() {}

    private static String parseHost(String text) {
        String host = text.replaceFirst("^\\[(.*)]$", "$1");
        if (!host.matches("[\\w.-]{1,253}")
                && !(host.contains(":") && InetAddresses.isInetAddress(host.replaceFirst("%.*", "")))) {
            throw new IllegalArgumentException("expected a host name or an IP address, with no port");
        }
        return host;
    }

    private static String parseReachableHost(String text) {
        String host = parseHost(text);
        if (InetAddresses.isInetAddress(host) && InetAddresses.forString(host).isAnyLocalAddress()) {
            throw new IllegalArgumentException("nobody can connect to a wildcard; give an address of this host");
        }
        return host;
    }
}
