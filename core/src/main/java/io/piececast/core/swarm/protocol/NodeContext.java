package io.piececast.core.swarm.protocol;

import io.piececast.BroadcastId;
import io.piececast.BroadcastListener;
import io.piececast.core.chunk.EvictingStorage;
import io.piececast.core.chunk.Secret;
import io.piececast.runtime.metrics.MetricsRegistry;
import io.piececast.runtime.net.Network;
import io.piececast.runtime.net.PortRange;
import io.piececast.runtime.net.ProtocolLock;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;

/**
 * What a {@link SwarmNode} is given.
 *
 * @param nodeId the manager's id
 * @param key the manager's key, from which its broadcasts' secrets derive
 * @param loadExecutor reads pieces that are not in memory; never rejects a task
 * @param peerAddressMapper maps the address at which a receiver listens to the one that its peers are given
 */
public record NodeContext(
        UUID nodeId,
        Secret key,
        Network network,
        EvictingStorage storage,
        Executor loadExecutor,
        Limits limits,
        UnaryOperator<InetSocketAddress> peerAddressMapper,
        MetricsRegistry metrics,
        BroadcastListener listener) {

    /** The settings of the same names. */
    public record Limits(Duration stallTimeout, Duration orphanTimeout, Duration releaseTimeout, PortRange peerPorts) {}

    ProtocolLock lock() {
        return network.lock();
    }

    EventReporter createReporter(BroadcastId id) {
        return new EventReporter(id, metrics, listener);
    }
}
