package io.piececast.runtime.net;

import com.google.common.net.InetAddresses;
import io.piececast.ConfigException;
import io.piececast.FetchException;
import io.piececast.config.Config;
import io.piececast.config.ConfigKey;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Where a manager listens, and what it tells others about that. */
public final class AddressResolver {
    private static final int MAX_ADVERTISED = 8;

    private AddressResolver() {}

    /** Opens a port, and returns the address that was bound. */
    public interface Listener {
        InetSocketAddress listen(InetSocketAddress address) throws IOException;
    }

    /**
     * Where a manager listens.
     *
     * @param local as its own JVM reaches it
     * @param advertised as others do, unresolved
     */
    public record Endpoint(InetSocketAddress local, List<InetSocketAddress> advertised) {
        Endpoint withAdvertisedPort(int port) {
            return new Endpoint(
                    local,
                    advertised.stream()
                            .map(address -> InetSocketAddress.createUnresolved(address.getHostString(), port))
                            .toList());
        }
    }

    public static Endpoint listen(
            Listener listener, Config config, ConfigKey<Integer> portKey, ConfigKey<Integer> advertisedKey) {
        int port = config.get(portKey);
        try {
            return listenAt(listener, config, port, advertisedKey);
        } catch (IOException e) {
            throw new ConfigException(
                    "Cannot listen at " + resolveBindHost(config).getHostAddress() + ", port " + port + ": "
                            + e.getMessage() + ". "
                            + NetworkConfigKeys.BIND_HOST + " must be an address of this host, and " + portKey
                            + " a free port or 0.",
                    e);
        }
    }

    static Endpoint listenAt(Listener listener, Config config, int port, ConfigKey<Integer> advertisedKey)
            throws IOException {
        InetAddress host = resolveBindHost(config);
        List<String> names = findAdvertisedHosts(config, host);
        int bound = listener.listen(new InetSocketAddress(host, port)).getPort();
        int advertised = config.find(advertisedKey).orElse(bound);
        return new Endpoint(
                new InetSocketAddress(host.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : host, bound),
                names.stream()
                        .map(name -> InetSocketAddress.createUnresolved(name, advertised))
                        .toList());
    }

    private static InetAddress resolveBindHost(Config config) {
        return resolve(config, NetworkConfigKeys.BIND_HOST).orElseGet(InetAddress::getLoopbackAddress);
    }

    /** Returns whether no other host can use these advertised addresses. It asks no name server. */
    public static boolean areLoopback(List<InetSocketAddress> advertised) {
        return advertised.stream()
                .map(InetSocketAddress::getHostString)
                .allMatch(host -> InetAddresses.isInetAddress(host)
                        && InetAddresses.forString(host).isLoopbackAddress());
    }

    public static UnaryOperator<InetSocketAddress> createPeerAddressMapper(Config config) {
        Optional<InetAddress> host = resolve(config, NetworkConfigKeys.PEER_ADVERTISED_HOST);
        Optional<Integer> port = config.find(NetworkConfigKeys.PEER_ADVERTISED_PORT);
        PortRange range = config.get(NetworkConfigKeys.PEER_PORT);
        if (port.isPresent() && port.get() + range.last() - range.first() > PortRange.MAX_PORT) {
            throw new ConfigException(List.of(NetworkConfigKeys.PEER_ADVERTISED_PORT + "=" + port.get() + " maps "
                    + NetworkConfigKeys.PEER_PORT + "=" + range + " to ports above " + PortRange.MAX_PORT + "."));
        }
        return bound -> {
            int offset = range.first() == 0 ? 0 : bound.getPort() - range.first();
            return new InetSocketAddress(
                    host.orElse(bound.getAddress()), port.isPresent() ? port.get() + offset : bound.getPort());
        };
    }

    /** Returns whether {@link #resolveAll} needs no name server for these addresses. */
    static boolean areLiterals(List<InetSocketAddress> addresses) {
        return addresses.stream().allMatch(address -> InetAddresses.isInetAddress(address.getHostString()));
    }

    /** Returns each host's IP addresses. An unknown host stays unresolved. May wait for DNS. */
    static List<InetSocketAddress> resolveAll(List<InetSocketAddress> addresses) {
        List<InetSocketAddress> resolved = new ArrayList<>();
        for (InetSocketAddress address : addresses) {
            try {
                Arrays.stream(InetAddress.getAllByName(address.getHostString()))
                        .limit(MAX_ADVERTISED)
                        .forEach(host -> resolved.add(new InetSocketAddress(host, address.getPort())));
            } catch (UnknownHostException e) {
                resolved.add(InetSocketAddress.createUnresolved(address.getHostString(), address.getPort()));
            }
        }
        return resolved;
    }

    /**
     * Returns the IP addresses of a broadcast's origin. May wait for DNS.
     *
     * @throws FetchException if a host name is unknown
     */
    public static List<InetSocketAddress> resolveOrigins(List<InetSocketAddress> origins, long broadcastNumber) {
        List<InetSocketAddress> resolved = resolveAll(origins);
        for (InetSocketAddress origin : resolved) {
            if (origin.isUnresolved()) {
                throw new FetchException(
                        "The origin of broadcast " + broadcastNumber + " is at '" + origin.getHostString()
                                + "', a name that is unknown here. Set " + NetworkConfigKeys.ADVERTISED_HOST
                                + " at the origin to an address that receivers can reach.");
            }
        }
        return resolved;
    }

    private static List<String> findAdvertisedHosts(Config config, InetAddress bound) throws SocketException {
        Optional<String> given = config.find(NetworkConfigKeys.ADVERTISED_HOST);
        if (given.isPresent()) {
            return List.of(given.get());
        }
        if (!bound.isAnyLocalAddress()) {
            return List.of(InetAddresses.toAddrString(bound));
        }
        List<InetAddress> routable = new ArrayList<>();
        for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            if (each.isUp()) {
                routable.addAll(Collections.list(each.getInetAddresses()));
            }
        }
        return selectRoutable(routable, bound instanceof Inet6Address);
    }

    /** Loopback is the last resort: a receiver that came by it would be out of its peers' reach. */
    static List<String> selectRoutable(List<InetAddress> local, boolean withIpv6) {
        List<String> names = local.stream()
                .filter(host -> !host.isLoopbackAddress() && !host.isLinkLocalAddress() && !host.isAnyLocalAddress())
                .filter(host -> withIpv6 || host instanceof Inet4Address)
                .sorted(Comparator.comparing(host -> host instanceof Inet6Address))
                .map(host -> InetAddresses.toAddrString(host).replaceFirst("%.*", ""))
                .distinct()
                .limit(MAX_ADVERTISED)
                .toList();
        return names.isEmpty() ? List.of(InetAddress.getLoopbackAddress().getHostAddress()) : names;
    }

    private static Optional<InetAddress> resolve(Config config, ConfigKey<String> key) {
        return config.find(key).map(name -> {
            try {
                return InetAddress.getByName(name);
            } catch (UnknownHostException e) {
                throw new ConfigException(key + "=" + name + " (" + config.source(key) + "): no such host.", e);
            }
        });
    }
}
