package io.piececast.runtime.net;

import io.piececast.runtime.metrics.MetricsRegistry;
import io.piececast.spi.Transport;
import java.time.Duration;
import java.util.UUID;
import java.util.random.RandomGenerator;

/**
 * What a {@link Network} is given.
 *
 * @param nodeId the manager's id
 * @param random for the protocols' choices; used only under the lock
 * @param secureRandom for each connection's random value
 */
public record NetworkContext(
        UUID nodeId,
        Transport transport,
        ProtocolLock lock,
        RandomGenerator random,
        RandomGenerator secureRandom,
        Limits limits,
        MetricsRegistry metrics) {

    /** The values of {@link NetworkConfigKeys}. */
    public record Limits(Duration stallTimeout, int maxUnauthenticatedConnections, long maxBytesInFlight) {}
}
