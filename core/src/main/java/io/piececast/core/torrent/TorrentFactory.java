package io.piececast.core.torrent;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import com.google.common.util.concurrent.Uninterruptibles;
import io.piececast.BroadcastException;
import io.piececast.BroadcastId;
import io.piececast.BroadcastInfo;
import io.piececast.Counter;
import io.piececast.FetchException;
import io.piececast.InvalidTokenException;
import io.piececast.config.Config;
import io.piececast.core.cache.UnpackedFiles;
import io.piececast.core.cache.UnpackedFilesLifecycle;
import io.piececast.core.cache.ValueCache;
import io.piececast.core.cache.ValueCacheEntry;
import io.piececast.core.chunk.EvictingStorage;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.chunk.PieceSet;
import io.piececast.core.chunk.Secret;
import io.piececast.core.content.DurableStream;
import io.piececast.core.swarm.policy.SwarmEstimator;
import io.piececast.core.swarm.protocol.NodeContext;
import io.piececast.core.swarm.protocol.ReadSession;
import io.piececast.core.swarm.protocol.SwarmNode;
import io.piececast.runtime.metrics.MetricsRegistry;
import io.piececast.runtime.net.AddressResolver;
import io.piececast.runtime.net.NetworkConfigKeys;
import io.piececast.runtime.net.Networks;
import io.piececast.runtime.plugin.ManagerServices;
import io.piececast.spi.BroadcastFactory;
import io.piececast.spi.Locator;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.RetainedStream;
import io.piececast.spi.StoreUsage;
import io.piececast.spi.StreamView;
import io.piececast.spi.ValueCell;
import io.piececast.spi.ValueFormat;
import io.piececast.spi.support.ScratchDirectory;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Encodes values into pieces, transfers them with a {@link SwarmNode} for each transport, and caches the decoded values. */
final class TorrentFactory implements BroadcastFactory {
    private final PluginContext context;
    private final Config config;
    private final Networks networks;
    private final Secret key = Secret.generate(new SecureRandom());
    private final MetricsRegistry metrics;
    private final ManagerExecutors executors = new ManagerExecutors();
    private final Map<String, SwarmNode> nodes = new ConcurrentHashMap<>();
    private final Map<BroadcastId, ValueCacheEntry> values =
            new MapMaker().weakValues().makeMap();
    private final UnaryOperator<InetSocketAddress> peerAddressMapper;
    private final EvictingStorage storage;
    private final Encoder encoder;
    private final ValueLoader loader;
    private final Set<UnpackedFiles> unclosedFiles = ConcurrentHashMap.newKeySet();
    private final ValueCache valueCache;
    private boolean closed;

    TorrentFactory(PluginContext context) {
        executors.startCryptography();
        this.context = context;
        this.config = context.config();
        this.networks = ManagerServices.of(context).networks();
        this.metrics = ManagerServices.of(context).metrics();
        this.peerAddressMapper = AddressResolver.createPeerAddressMapper(config);
        this.storage = new EvictingStorage(
                context.plugin(PluginKind.STORE), config.get(TorrentConfigKeys.HOST_SHARING), this::evictOne);
        if (config.isSet(PluginKind.STORE.key())) {
            // A store that keeps the default openFolder does not delete what a killed JVM has left there.
            ScratchDirectory.sweep(Path.of(System.getProperty("java.io.tmpdir")));
        }
        this.loader = new ValueLoader(context, storage, metrics);
        this.encoder = new Encoder(context, storage, executors.encryptionExecutor());
        this.valueCache = new ValueCache(config.find(TorrentConfigKeys.CACHE_MEMORY)
                .orElse(Runtime.getRuntime().maxMemory() / 4));
        // A chosen plugin that cannot run here should fail now, and not at the first broadcast.
        if (!config.get(PluginKind.CODEC.key()).equals(PluginKind.AUTO)) {
            context.plugin(PluginKind.CODEC);
        }
        context.getObjectSerializer(config.get(PluginKind.SERIALIZER.key()));
        getOrCreateNode(config.get(PluginKind.TRANSPORT.key()));
    }

    @Override
    public byte[] publish(BroadcastId id, @Nullable Object value, String callSite) {
        return publishIfAtLeast(0, id, value, callSite).orElseThrow();
    }

    @Override
    public Optional<byte[]> publishIfAtLeast(long minBytes, BroadcastId id, @Nullable Object value, String callSite) {
        return publish(id, new Encoder.Input(value, minBytes, false, null), callSite);
    }

    @Override
    public byte[] publishVersion(BroadcastId id, Object value, String callSite, @Nullable RetainedStream previous) {
        return publish(id, new Encoder.Input(value, 0, true, previous), callSite)
                .orElseThrow();
    }

    @Override
    public boolean republish(Locator earlier, Object value, String callSite) {
        Manifest manifest = Manifest.decode(earlier);
        if (!manifest.id().manager().equals(context.managerId())
                || !manifest.origins().equals(networks.listenAsOrigin().advertised())) {
            return false;
        }
        Optional<PieceSet> pieceSet = encoder.encodeAgain(value, manifest);
        pieceSet.ifPresent(pieces -> seed(manifest, pieces, callSite, false));
        return pieceSet.isPresent();
    }

    @Override
    public ValueCell open(Locator locator) {
        return getOrCreateEntry(Manifest.decode(locator)).newCell();
    }

    @Override
    public ValueCell openVersion(Locator locator, @Nullable StreamView previous) {
        ValueCacheEntry entry = getOrCreateEntry(Manifest.decode(locator));
        entry.setPreviousVersion(previous);
        return entry.newCell();
    }

    @Override
    public Optional<RetainedStream> retainStream(Locator locator) {
        Manifest manifest = Manifest.decode(locator);
        ValueCacheEntry entry = getOrCreateEntry(manifest);
        boolean isOwn = manifest.id().manager().equals(context.managerId());
        StreamView view = isOwn ? null : entry.view();
        Optional<UnpackedFiles> files =
                view == null ? Optional.empty() : entry.files().retain();
        Runnable onClose = () -> files.ifPresent(UnpackedFiles::release);
        return getOrCreateNode(manifest.plugins().transport())
                .findDurableSource(manifest.id())
                .flatMap(source -> source.retainStream(manifest.plugins(), onClose))
                .or(() -> Optional.ofNullable(view)
                        .map(_ -> new DurableStream(manifest.plugins(), requireNonNull(view), onClose)));
    }

    @Override
    public boolean isValid(Locator locator) {
        ValueCacheEntry entry = values.get(locator.id());
        SwarmNode node = nodes.get(Manifest.decode(locator).plugins().transport());
        return (entry == null || !entry.isDestroyed())
                && (node == null || node.findDestroyCallSite(locator.id()).isEmpty());
    }

    @Override
    public void unpersist(Locator locator, boolean blocking) {
        release(locator, blocking, null);
    }

    @Override
    public void destroy(Locator locator, boolean blocking, String callSite) {
        release(locator, blocking, callSite);
    }

    @Override
    public List<BroadcastInfo> broadcasts() {
        return nodes.values().stream()
                .flatMap(node -> node.listBroadcasts().stream())
                .toList();
    }

    @Override
    public Optional<BroadcastInfo> findInfo(BroadcastId id) {
        for (SwarmNode node : nodes.values()) {
            Optional<BroadcastInfo> info = node.findInfo(id);
            if (info.isPresent()) {
                return info;
            }
        }
        return Optional.empty();
    }

    @Override
    public Map<Counter, Long> counters() {
        // So that the counters agree with broadcasts().
        storage.completeRemovals();
        StoreUsage usage = storage.usage();
        return Map.of(Counter.STORE_MEMORY_BYTES, usage.memory(), Counter.STORE_DISK_BYTES, usage.disk());
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        // A destroy() just before close() must still reach its origin.
        awaitPendingReleases();
        nodes.values().forEach(SwarmNode::close);
        executors.close();
        unclosedFiles.forEach(UnpackedFiles::close);
        valueCache.clear();
    }

    private Optional<byte[]> publish(BroadcastId id, Encoder.Input input, String callSite) {
        List<InetSocketAddress> addresses = networks.listenAsOrigin().advertised();
        Secret secret = key.deriveBroadcastSecret(id.number());
        SwarmEstimator estimator =
                getOrCreateNode(config.get(PluginKind.TRANSPORT.key())).estimator();
        boolean isWithinHost = AddressResolver.areLoopback(addresses);
        String codec = context.codecFor(isWithinHost ? Long.MAX_VALUE : estimator.getBytesPerSecond());
        Encoder.Encoded encoded = encoder.encode(input, secret, codec, estimator.createPieceSizePolicy(), isWithinHost);
        if (encoded == null) {
            return Optional.empty();
        }
        Manifest manifest =
                new Manifest(id, secret, encoded.plugins(), encoded.pieceSet().layout(), addresses);
        seed(manifest, encoded.pieceSet(), callSite, input.isVersion());
        return Optional.of(manifest.encode());
    }

    private void seed(Manifest manifest, PieceSet pieceSet, String callSite, boolean isFeedVersion) {
        // Every reader of a feed gets the tokens of its versions.
        boolean allowsRemoteDestroy = config.get(TorrentConfigKeys.REMOTE_DESTROY) && !isFeedVersion;
        try {
            getOrCreateNode(manifest.plugins().transport())
                    .seed(manifest, pieceSet, getOrCreateEntry(manifest), callSite, allowsRemoteDestroy);
        } catch (BroadcastException e) {
            pieceSet.close(e, Runnable::run);
            throw e;
        }
    }

    /** Not with completeOnTimeout, whose thread lasts as long as the JVM and keeps the caller's class loader. */
    private void awaitPendingReleases() {
        CompletableFuture<Void> all = CompletableFuture.allOf(nodes.values().stream()
                .flatMap(node -> node.listPendingReleases().stream())
                .toArray(CompletableFuture<?>[]::new));
        try {
            Uninterruptibles.getUninterruptibly(all, config.get(TorrentConfigKeys.RELEASE_TIMEOUT));
        } catch (ExecutionException | TimeoutException e) {
            System.getLogger("io.piececast")
                    .log(System.Logger.Level.DEBUG, "An origin did not acknowledge a release", e);
        }
    }

    private ValueCacheEntry getOrCreateEntry(Manifest manifest) {
        ValueCacheEntry entry = values.computeIfAbsent(
                manifest.id(),
                id -> new ValueCacheEntry(
                        manifest,
                        new UnpackedFilesLifecycle(networks.scheduler(), executors.cleanupExecutor(), unclosedFiles),
                        new EntryLoader(),
                        executors.decoders(),
                        valueCache));
        // Ids can be guessed, so a handle must also have the secret of the cached value.
        if (!entry.manifest().secret().matches(manifest.secret())) {
            throw new InvalidTokenException("This token does not hold the secret of broadcast "
                    + manifest.id().number() + ".");
        }
        return entry;
    }

    private boolean evictOne() {
        return nodes.values().stream().anyMatch(SwarmNode::evictOne)
                || values.values().stream().anyMatch(ValueCacheEntry::evictFiles);
    }

    private void release(Locator locator, boolean blocking, @Nullable String destroyCallSite) {
        Manifest manifest = Manifest.decode(locator);
        ValueCacheEntry entry = getOrCreateEntry(manifest);
        entry.checkNotDestroyed();
        CompletableFuture<Void> done = getOrCreateNode(manifest.plugins().transport())
                .release(manifest, resolveOrigins(entry), entry, blocking, destroyCallSite);
        // Even a non-blocking call frees this JVM's pieces before it returns.
        storage.completeRemovals(manifest.secret());
        try {
            if (blocking) {
                done.get();
                entry.getCleanupFuture().get();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BroadcastException(
                    "Interrupted while receivers drop broadcast " + locator.id().number() + ".", e);
        } catch (ExecutionException e) {
            throw new FetchException(String.valueOf(requireNonNull(e.getCause()).getMessage()));
        }
    }

    private List<InetSocketAddress> resolveOrigins(ValueCacheEntry entry) {
        return entry.manifest().id().manager().equals(context.managerId()) ? List.of() : entry.origins();
    }

    private SwarmNode getOrCreateNode(String transportName) {
        SwarmNode node = nodes.get(transportName);
        if (node != null) {
            return node;
        }
        NodeContext nodeContext = new NodeContext(
                context.managerId(),
                key,
                networks.get(transportName),
                storage,
                executors.storeExecutor(),
                new NodeContext.Limits(
                        config.get(NetworkConfigKeys.STALL_TIMEOUT),
                        config.get(NetworkConfigKeys.ORPHAN_TIMEOUT),
                        config.get(TorrentConfigKeys.RELEASE_TIMEOUT),
                        config.get(NetworkConfigKeys.PEER_PORT)),
                peerAddressMapper,
                metrics,
                context.events());
        synchronized (this) {
            if (closed) {
                throw new BroadcastException("This BroadcastManager is closed.");
            }
            return nodes.computeIfAbsent(transportName, _ -> new SwarmNode(nodeContext));
        }
    }

    private final class EntryLoader implements ValueCacheEntry.Loader {
        @Override
        public void load(ValueCacheEntry entry, ClassLoader classLoader, Consumer<@Nullable Object> onValue) {
            Manifest manifest = entry.manifest();
            loader.checkCapacity(manifest);
            SwarmNode node = getOrCreateNode(manifest.plugins().transport());
            try (ReadSession session = node.openSession(manifest, resolveOrigins(entry), entry)) {
                entry.onLoadStarted();
                Object value;
                try {
                    value = loader.load(entry, session, classLoader);
                    onValue.accept(value);
                } finally {
                    entry.onLoadEnded();
                }
                session.markSucceeded(
                        loader.isInFiles(manifest) || getFormat(manifest).isStoredByEngine(value), entry.view());
            }
        }

        @Override
        public ValueFormat getFormat(Manifest manifest) {
            return loader.getFormat(manifest);
        }

        @Override
        public boolean isInFiles(Manifest manifest) {
            return loader.isInFiles(manifest);
        }
    }
}
