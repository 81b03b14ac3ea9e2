package io.piececast.core.swarm.protocol;

import io.piececast.runtime.net.Network;
import io.piececast.runtime.net.PeerConnection;
import io.piececast.runtime.net.PortRange;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A receiver's listeners for other receivers: one for each local address by which it has reached an origin. */
final class PeerListeners {
    private final Network network;
    private final PortRange ports;
    private final UnaryOperator<InetSocketAddress> addressMapper;
    private final Map<InetAddress, Optional<InetSocketAddress>> addressesByHost = new HashMap<>();

    PeerListeners(Network network, PortRange ports, UnaryOperator<InetSocketAddress> addressMapper) {
        this.network = network;
        this.ports = ports;
        this.addressMapper = addressMapper;
    }

    /** Returns the address to advertise for {@code localHost}, or nothing if it cannot be bound. */
    Optional<InetSocketAddress> getOrListen(InetAddress localHost) {
        return addressesByHost.computeIfAbsent(localHost, _ -> {
            try {
                return Optional.of(addressMapper.apply(listenOnFreePort(localHost)));
            } catch (IOException e) {
                EventReporter.LOG.log(
                        System.Logger.Level.WARNING,
                        "Cannot listen for peers at "
                                + PeerConnection.describe(new InetSocketAddress(localHost, ports.first()))
                                + (ports.last() > ports.first() ? "-" + ports.last() : "") + " (" + e
                                + "), so only peers that this JVM dials share pieces with it. Check piececast.peer.port.");
                return Optional.empty();
            }
        });
    }

    private InetSocketAddress listenOnFreePort(InetAddress localHost) throws IOException {
        for (int port = ports.first(); ; port++) {
            try {
                return network.listen(new InetSocketAddress(localHost, port));
            } catch (IOException e) {
                if (port == ports.last()) {
                    throw e;
                }
            }
        }
    }
}
