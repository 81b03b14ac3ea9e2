package io.piececast.core.swarm.protocol;

import static io.piececast.runtime.net.Scheduler.MILLISECOND;
import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastException;
import io.piececast.BroadcastId;
import io.piececast.BroadcastInfo;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.chunk.PieceSet;
import io.piececast.core.content.DurableSource;
import io.piececast.core.swarm.policy.SwarmEstimator;
import io.piececast.core.swarm.protocol.Message.Release;
import io.piececast.runtime.net.Channel;
import io.piececast.runtime.net.ChannelHandler;
import io.piececast.runtime.net.Network;
import io.piececast.runtime.net.PeerConnection;
import io.piececast.runtime.net.PeriodicTask;
import io.piececast.runtime.net.ProtocolLock;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The broadcasts that one manager seeds and fetches on one {@link Network}. Thread-safe; no method blocks. Futures
 * complete under the protocol lock, so attach nothing slow to them.
 */
public final class SwarmNode {
    private static final long SETTLE_PERIOD_NANOS = 100 * MILLISECOND;
    private static final int MAX_RECORDED_DESTROYS = 1024;

    private final NodeContext context;
    private final ProtocolLock lock;
    private final PeerListeners peerListeners;
    private final Registry registry = new Registry();
    private final SwarmEstimator estimator = new SwarmEstimator();
    private final Map<BroadcastId, Seeder> seeders = new LinkedHashMap<>();
    private final Map<BroadcastId, Replica> replicas = new LinkedHashMap<>();
    private final Map<UUID, OriginConnector> connectorsByOriginId = new HashMap<>();
    private final SequencedMap<BroadcastId, String> destroyCallSites = new LinkedHashMap<>();
    private final Set<Replica> unsettled = new LinkedHashSet<>();
    private final PeriodicTask settleTask;
    private int nextRequestId;
    private boolean closed;

    /** Handles the network's broadcast channels from now on. */
    public SwarmNode(NodeContext context) {
        this.context = context;
        this.lock = context.lock();
        this.peerListeners =
                new PeerListeners(context.network(), context.limits().peerPorts(), context.peerAddressMapper());
        this.settleTask = new PeriodicTask(lock, SETTLE_PERIOD_NANOS, () -> {
            unsettled.removeIf(Replica::trySettle);
            return !unsettled.isEmpty();
        });
        context.network().addResolver(registry);
    }

    /** Starts to serve a complete {@code pieceSet}, and takes ownership of it unless this throws. */
    public void seed(
            Manifest manifest, PieceSet pieceSet, ValueOwner valueOwner, String callSite, boolean allowsRemoteDestroy) {
        lock.run(() -> {
            checkOpen();
            seeders.put(
                    manifest.id(),
                    new Seeder(
                            context,
                            registry,
                            estimator,
                            manifest,
                            pieceSet,
                            valueOwner,
                            callSite,
                            allowsRemoteDestroy));
        });
    }

    /**
     * Starts a read, which the caller closes.
     *
     * @param origins the manifest's addresses, resolved
     */
    public ReadSession openSession(Manifest manifest, List<InetSocketAddress> origins, ValueOwner valueOwner) {
        return lock.call(() -> {
            checkNotDestroyed(manifest.id());
            return isOwn(manifest.id())
                    ? requireNonNull(seeders.get(manifest.id())).openSession()
                    : getOrCreateReplica(manifest, origins, valueOwner).openSession();
        });
    }

    /** Destroys, or with a null {@code destroyCallSite} unpersists. The future completes in bounded time. */
    public CompletableFuture<Void> release(
            Manifest manifest,
            List<InetSocketAddress> origins,
            ValueOwner valueOwner,
            boolean blocking,
            @Nullable String destroyCallSite) {
        return lock.call(() -> {
            checkNotDestroyed(manifest.id());
            return isOwn(manifest.id())
                    ? requireNonNull(seeders.get(manifest.id())).release(destroyCallSite)
                    : getOrCreateReplica(manifest, origins, valueOwner)
                            .release(new Release(nextRequestId++, blocking, destroyCallSite));
        });
    }

    /** Returns where a broadcast was destroyed, if this node knows that it was. */
    public Optional<String> findDestroyCallSite(BroadcastId id) {
        return lock.call(() -> {
            String callSite = destroyCallSites.get(id);
            Seeder seeder = seeders.get(id);
            return callSite == null && isOwn(id) && (seeder == null || seeder.isDestroyed())
                    ? Optional.of("a call site that the origin no longer records")
                    : Optional.ofNullable(callSite);
        });
    }

    /** Returns the pieces that this node has of a durable value. They may be closed at any time. */
    public Optional<DurableSource> findDurableSource(BroadcastId id) {
        return lock.call(() -> isOwn(id)
                ? Optional.ofNullable(seeders.get(id))
                        .map(seeder -> seeder.source() instanceof DurableSource durable ? durable : null)
                : Optional.ofNullable(replicas.get(id)).map(Replica::findDurableSource));
    }

    public SwarmEstimator estimator() {
        return estimator;
    }

    /** Drops the least recently read pieces that can be fetched again, or returns false. */
    public boolean evictOne() {
        return lock.call(() -> {
            Optional<Replica> victim = replicas.values().stream()
                    .filter(Replica::isEvictable)
                    .min(Comparator.comparingLong(Replica::lastReadNanos));
            victim.ifPresent(Replica::evict);
            return victim.isPresent();
        });
    }

    public List<BroadcastInfo> listBroadcasts() {
        return lock.call(() -> Stream.concat(
                        seeders.values().stream().map(Seeder::findInfo),
                        replicas.values().stream().map(Replica::findInfo))
                .flatMap(Optional::stream)
                .toList());
    }

    public Optional<BroadcastInfo> findInfo(BroadcastId id) {
        return lock.call(() -> isOwn(id)
                ? Optional.ofNullable(seeders.get(id)).flatMap(Seeder::findInfo)
                : Optional.ofNullable(replicas.get(id)).flatMap(Replica::findInfo));
    }

    /** Returns the unpersists and destroys that their origins have not answered yet. */
    public List<CompletableFuture<Void>> listPendingReleases() {
        return lock.call(() -> replicas.values().stream()
                .flatMap(replica -> replica.listPendingReleases().stream())
                .toList());
    }

    /** Destroys what it seeds and drops what it has fetched. The network stays open. */
    public void close() {
        lock.run(() -> {
            List.copyOf(seeders.values()).forEach(Seeder::close);
            List.copyOf(replicas.values()).forEach(replica -> replica.close(createClosedFailure()));
            closed = true;
        });
    }

    private Replica getOrCreateReplica(Manifest manifest, List<InetSocketAddress> origins, ValueOwner valueOwner) {
        OriginConnector origin = connectorsByOriginId.computeIfAbsent(
                manifest.id().manager(),
                originId -> new OriginConnector(
                        context.network(), originId, origins, () -> connectorsByOriginId.remove(originId)));
        return replicas.computeIfAbsent(
                manifest.id(), _ -> new Replica(context, registry, peerListeners, origin, manifest, valueOwner));
    }

    private boolean isOwn(BroadcastId id) {
        return id.manager().equals(context.nodeId());
    }

    private void checkNotDestroyed(BroadcastId id) {
        checkOpen();
        Optional<String> callSite = findDestroyCallSite(id);
        if (callSite.isPresent()) {
            throw new BroadcastDestroyedException(id.number(), callSite.get());
        }
    }

    private void checkOpen() {
        if (closed) {
            throw createClosedFailure();
        }
    }

    private static BroadcastException createClosedFailure() {
        return new BroadcastException("This BroadcastManager is closed. Keep it open while its broadcasts are in use.");
    }

    /** Answers for one of this node's broadcasts that has no seeder any more. */
    private record DestroyedHandler(BroadcastChannel broadcastChannel, String callSite) implements ChannelHandler {
        @Override
        public Channel channel() {
            return broadcastChannel.channel();
        }

        @Override
        public void onMessage(PeerConnection connection, ByteBuffer message, ByteBuffer payload)
                throws ProtocolException {
            Seeder.replyDestroyed(broadcastChannel, connection, broadcastChannel.decode(message), callSite);
        }
    }

    /** The calls that the network, the seeders and the replicas make under the lock. */
    private final class Registry implements ChannelHandler.Resolver, Seeder.Owner, Replica.Owner {
        @Override
        public @Nullable ChannelHandler findHandler(PeerConnection connection, BroadcastId id) {
            if (!isOwn(id)) {
                return replicas.get(id);
            }
            Seeder seeder = seeders.get(id);
            return seeder != null
                    ? seeder
                    : new DestroyedHandler(
                            BroadcastChannel.createForDestroyed(
                                    id, context.key().deriveBroadcastSecret(id.number())),
                            findDestroyCallSite(id).orElseThrow());
        }

        @Override
        public void recordDestroy(BroadcastId id, String callSite) {
            destroyCallSites.put(id, callSite);
            if (destroyCallSites.size() > MAX_RECORDED_DESTROYS) {
                destroyCallSites.pollFirstEntry();
            }
        }

        @Override
        public void removeSeeder(BroadcastId id) {
            seeders.remove(id);
        }

        @Override
        public void scheduleSettle(Replica replica) {
            unsettled.add(replica);
            settleTask.start();
        }

        @Override
        public boolean isMember(BroadcastId id) {
            Replica replica = replicas.get(id);
            return replica != null && replica.isMember();
        }

        @Override
        public void removeReplica(Replica replica) {
            replicas.remove(replica.channel().id(), replica);
        }
    }
}
