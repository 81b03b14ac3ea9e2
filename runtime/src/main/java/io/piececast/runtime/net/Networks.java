package io.piececast.runtime.net;

import io.piececast.BroadcastException;
import io.piececast.ConfigException;
import io.piececast.config.Config;
import io.piececast.config.ConfigKey;
import io.piececast.runtime.metrics.MetricsRegistry;
import io.piececast.runtime.net.AddressResolver.Endpoint;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.Transport;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One manager's {@link Network} for each transport, with their timer thread and listeners. Thread-safe. */
public final class Networks implements AutoCloseable {
    private final PluginContext context;
    private final MetricsRegistry metrics;
    private final TimerThread timer = new TimerThread();
    private final Map<String, Network> networksByTransport = new ConcurrentHashMap<>();
    private final Map<Integer, Endpoint> otherEndpointsByPort = new HashMap<>();
    private @Nullable Endpoint originEndpoint;
    private boolean closed;

    public Networks(PluginContext context, MetricsRegistry metrics) {
        this.context = context;
        this.metrics = metrics;
    }

    /** Returns the clock and timers that the networks use. */
    public Scheduler scheduler() {
        return timer;
    }

    /**
     * Returns the network of a transport, which is started on first use.
     *
     * @throws ConfigException if the transport is not installed or cannot start
     */
    public Network get(String transportName) {
        Network network = networksByTransport.get(transportName);
        if (network != null) {
            return network;
        }
        // Outside this monitor, since a plugin that is being created may call this method.
        Transport transport = context.plugin(PluginKind.TRANSPORT, transportName);
        synchronized (this) {
            checkOpen();
            return networksByTransport.computeIfAbsent(transportName, _ -> createNetwork(transport));
        }
    }

    /**
     * Listens at {@code piececast.bind.port} on the configured transport, on the first call only.
     *
     * @throws ConfigException if the address cannot be bound
     */
    public Endpoint listenAsOrigin() {
        Network network = get(context.config().get(PluginKind.TRANSPORT.key()));
        synchronized (this) {
            checkOpen();
            if (originEndpoint == null) {
                originEndpoint = AddressResolver.listen(
                        network::listen,
                        context.config(),
                        NetworkConfigKeys.BIND_PORT,
                        NetworkConfigKeys.ADVERTISED_PORT);
            }
            return originEndpoint;
        }
    }

    /**
     * As {@link #listenAsOrigin}, unless {@code portKey} names a port other than 0 and {@code piececast.bind.port}. Each
     * call then opens a listener at that port. {@code advertisedPortKey} applies in both cases.
     */
    public Endpoint listen(ConfigKey<Integer> portKey, ConfigKey<Integer> advertisedPortKey) {
        Config config = context.config();
        int port = config.get(portKey);
        if (port == 0 || port == config.get(NetworkConfigKeys.BIND_PORT)) {
            Endpoint shared = listenAsOrigin();
            return config.find(advertisedPortKey)
                    .map(shared::withAdvertisedPort)
                    .orElse(shared);
        }
        Network network = get(config.get(PluginKind.TRANSPORT.key()));
        synchronized (this) {
            checkOpen();
            return AddressResolver.listen(network::listen, config, portKey, advertisedPortKey);
        }
    }

    /**
     * Listens at a port that an earlier run took, unless this manager listens there already. It becomes the origin's port
     * if there is none yet, so call this only if {@code piececast.bind.port} is 0.
     */
    public Endpoint listenAgainAt(int port, ConfigKey<Integer> advertisedPortKey) throws IOException {
        Config config = context.config();
        Network network = get(config.get(PluginKind.TRANSPORT.key()));
        synchronized (this) {
            checkOpen();
            Endpoint endpoint = originEndpoint != null && originEndpoint.local().getPort() == port
                    ? originEndpoint
                    : otherEndpointsByPort.get(port);
            if (endpoint == null) {
                endpoint = AddressResolver.listenAt(network::listen, config, port, NetworkConfigKeys.ADVERTISED_PORT);
                if (originEndpoint == null) {
                    originEndpoint = endpoint;
                } else {
                    otherEndpointsByPort.put(port, endpoint);
                }
            }
            return config.find(advertisedPortKey)
                    .map(endpoint::withAdvertisedPort)
                    .orElse(endpoint);
        }
    }

    /** Stops the networks and their timers. The caller then closes the transports. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        networksByTransport.values().forEach(Network::close);
        timer.close();
    }

    private Network createNetwork(Transport transport) {
        Config config = context.config();
        return new Network(new NetworkContext(
                context.managerId(),
                transport,
                new ProtocolLock(timer),
                new SplittableRandom(),
                new SecureRandom(),
                new NetworkContext.Limits(
                        config.get(NetworkConfigKeys.STALL_TIMEOUT),
                        config.get(NetworkConfigKeys.MAX_UNAUTHENTICATED),
                        config.get(NetworkConfigKeys.MAX_IN_FLIGHT)),
                metrics));
    }

    private void checkOpen() {
        if (closed) {
            throw new BroadcastException("This BroadcastManager is closed.");
        }
    }
}
