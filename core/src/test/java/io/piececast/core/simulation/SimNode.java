package io.piececast.core.simulation;

import static io.piececast.runtime.net.Scheduler.MILLISECOND;
import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastException;
import io.piececast.BroadcastId;
import io.piececast.BroadcastListener;
import io.piececast.Counter;
import io.piececast.core.chunk.EncoderContext;
import io.piececast.core.chunk.EvictingStorage;
import io.piececast.core.chunk.FixedEncoder;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.chunk.PieceEncoder;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.core.chunk.PieceReader;
import io.piececast.core.chunk.PieceSet;
import io.piececast.core.chunk.PieceWriter;
import io.piececast.core.chunk.Secret;
import io.piececast.core.content.Chunker;
import io.piececast.core.content.DurableEncoder;
import io.piececast.core.content.ReadOptions;
import io.piececast.core.swarm.protocol.NodeContext;
import io.piececast.core.swarm.protocol.ReadSession;
import io.piececast.core.swarm.protocol.SwarmNode;
import io.piececast.core.swarm.protocol.ValueOwner;
import io.piececast.runtime.metrics.MetricsRegistry;
import io.piececast.runtime.net.Network;
import io.piececast.runtime.net.NetworkContext;
import io.piececast.runtime.net.PortRange;
import io.piececast.runtime.plugin.NoCodec;
import io.piececast.runtime.simulation.Invariants;
import io.piececast.runtime.simulation.SimHost;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.LocalCopyFinder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One simulated manager: a production {@link SwarmNode}, and a reader that checks each byte as it arrives. */
final class SimNode implements ValueOwner {
    static final int PIECE_SIZE = PieceLayout.MIN_PIECE_SIZE;
    static final Duration STALL_TIMEOUT = Duration.ofSeconds(30);
    static final Duration ORPHAN_TIMEOUT = Duration.ofSeconds(60);
    static final Duration RELEASE_TIMEOUT = Duration.ofSeconds(3);

    private static final long MAX_IN_FLIGHT = 8 << 20;
    private static final long MAX_DISK_NANOS = 5 * MILLISECOND;
    private static final CompressionCodec CODEC = new NoCodec();

    final SimHost host;
    final SimStore store;
    final MetricsRegistry metrics = new MetricsRegistry();
    final SwarmNode node;
    final List<BroadcastException> failures = new ArrayList<>();

    /** For a durable value: what a read builds on, and whether it writes a file that replaces the pieces. */
    @Nullable
    SimFile earlierCopy;

    boolean writesFile;

    /** How long a read takes to open its file after the last byte. The file is unreadable meanwhile, as after a rename. */
    long openNanos;

    /** The file of the last read. */
    @Nullable
    SimFile file;

    boolean hasValue;
    long startNanos;
    long halfReadNanos;
    long finishNanos;

    private final NodeContext context;
    private final Executor diskThread;
    private final byte[] value;
    private final int pieceSize;
    private final byte[] chunk;
    private @Nullable ReadSession session;
    private @Nullable PieceReader reader;
    private CompletableFuture<Void> cleanupFuture = CompletableFuture.completedFuture(null);
    private int position;

    SimNode(SimHost host, @Nullable List<ByteBuffer> originPieces, byte[] value, int pieceSize) {
        RandomGenerator random = new SplittableRandom(host.network.random.nextLong());
        this.host = host;
        this.value = value;
        this.pieceSize = pieceSize;
        this.chunk = new byte[pieceSize];
        UUID nodeId = new UUID(random.nextLong(), random.nextLong());
        Network network = host.createNetwork(
                nodeId,
                new NetworkContext.Limits(STALL_TIMEOUT, 512, MAX_IN_FLIGHT / host.network.payloadScale),
                metrics);
        this.store = new SimStore(originPieces, network.lock());
        this.diskThread = task -> host.schedule(random.nextLong(MAX_DISK_NANOS), task);
        this.context = new NodeContext(
                nodeId,
                Secret.generate(random),
                network,
                new EvictingStorage(store, false, () -> false),
                diskThread,
                new NodeContext.Limits(STALL_TIMEOUT, ORPHAN_TIMEOUT, RELEASE_TIMEOUT, PortRange.EPHEMERAL),
                address -> address,
                metrics,
                new BroadcastListener() {});
        this.node = new SwarmNode(context);
        host.setStepListener(this::afterStep);
    }

    Manifest publish(boolean isDurable) {
        Secret secret = context.key().deriveBroadcastSecret(0);
        EncoderContext encoderContext =
                new EncoderContext(context.storage(), secret, CODEC, value.length, EncoderContext.Sharing.NEVER);
        PieceEncoder encoder = isDurable
                ? new DurableEncoder(
                        encoderContext, Chunker.choose(OptionalLong.empty(), pieceSize, Optional.of(pieceSize)), null)
                : new FixedEncoder(encoderContext, pieceSize);
        PieceWriter writer = new PieceWriter(encoder, Runnable::run, pieceSize, Long.MAX_VALUE, () -> {});
        writer.write(value, 0, value.length);
        writer.finish();
        PieceSet pieceSet = new PieceSet(encoder.finish(value.length), true);
        try {
            Manifest manifest = new Manifest(
                    new BroadcastId(context.nodeId(), 0),
                    secret,
                    new Manifest.Plugins("simulated", "none", "java", "array"),
                    pieceSet.layout(),
                    List.of(context.network().listen(host.address)));
            node.seed(manifest, pieceSet, this, "the simulation", true);
            return manifest;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean isReading() {
        return reader != null && !host.isDead();
    }

    void read(Manifest manifest) {
        if (reader == null) {
            startNanos = host.now();
            position = 0;
            try {
                ReadSession opened = node.openSession(manifest, manifest.origins(), this);
                session = opened;
                file = writesFile ? new SimFile(value, 0) : null;
                LocalCopyFinder finder = _ -> earlierCopy == null ? List.of() : List.of(earlierCopy);
                reader = opened.openReader(new ReadOptions(CODEC, file, null, finder), () -> {});
            } catch (BroadcastException e) {
                failures.add(e);
            }
        }
    }

    CompletableFuture<Void> release(Manifest manifest, boolean destroy) {
        try {
            return node.release(manifest, manifest.origins(), this, true, destroy ? "the simulation" : null);
        } catch (BroadcastDestroyedException e) {
            return CompletableFuture.completedFuture(null);
        }
    }

    @Override
    public void dropValue() {
        hasValue = false;
    }

    @Override
    public void destroyValue(String callSite) {
        hasValue = false;
    }

    @Override
    public boolean hasFiles() {
        return false;
    }

    @Override
    public void scheduleCleanup(Runnable task) {
        cleanupFuture = cleanupFuture.thenRunAsync(task, diskThread);
    }

    @Override
    public CompletableFuture<Void> getCleanupFuture() {
        return cleanupFuture;
    }

    @Override
    public boolean isReferenced() {
        return false;
    }

    private void afterStep() {
        // A connection that has just closed holds its last piece until the next step.
        long bound = MAX_IN_FLIGHT / host.network.payloadScale + 2L * pieceSize * (host.network.hosts.size() + 1);
        Invariants.check(metrics.get(Counter.BYTES_IN_FLIGHT) <= bound, "the bytes in flight are past their bound");
        PieceReader pieces = reader;
        if (pieces == null) {
            return;
        }
        try {
            if (!consume(pieces)) {
                return;
            }
            Invariants.check(position == value.length, "a reader got part of the value");
            if (file != null && openNanos > 0) {
                SimFile renamed = file;
                renamed.setMissing(true);
                reader = null;
                host.schedule(openNanos, () -> {
                    renamed.setMissing(false);
                    reader = pieces;
                });
                openNanos = 0;
                return;
            }
            finishNanos = host.now();
            hasValue = pieces.failure().isEmpty();
            requireNonNull(session).markSucceeded(false, file);
        } catch (BroadcastException e) {
            failures.add(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        reader = null;
        requireNonNull(session).close();
    }

    /** Returns whether the end was reached. */
    private boolean consume(PieceReader pieces) throws IOException {
        while (pieces.isReady()) {
            int count = pieces.read(chunk);
            if (count < 0) {
                return true;
            }
            Invariants.check(
                    Arrays.equals(chunk, 0, count, value, position, position + count), "a reader got wrong bytes");
            position += count;
            if (file != null) {
                file.setLength(position);
            }
            if (2L * position <= value.length) {
                halfReadNanos = host.now();
            }
        }
        return false;
    }
}
