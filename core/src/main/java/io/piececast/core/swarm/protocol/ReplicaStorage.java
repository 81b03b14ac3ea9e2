package io.piececast.core.swarm.protocol;

import static io.piececast.runtime.net.Scheduler.MILLISECOND;
import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastException;
import io.piececast.Counter;
import io.piececast.core.chunk.FetchPlan;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.chunk.PieceReader;
import io.piececast.core.chunk.PieceSet;
import io.piececast.core.content.DurableSource;
import io.piececast.core.content.ReadOptions;
import io.piececast.runtime.net.PeriodicTask;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A receiver's copy of a broadcast's pieces. If the host shares them, it follows the JVM that fetches, and has a
 * {@link Download} only while its own reader holds the host's claim.
 */
final class ReplicaStorage implements Download.Owner, PieceReader.Listener {
    private static final long PROGRESS_PERIOD_NANOS = 100 * MILLISECOND;

    interface Owner {
        /** A download has started or stopped. */
        void sendJoin();

        void onFetchFailed(BroadcastException reason);
    }

    private final NodeContext context;
    private final Owner owner;
    private final BroadcastChannel channel;
    private final OriginConnector origin;
    private final PeerListeners peerListeners;
    private final EventReporter reporter;
    private final PieceSet pieceSet;
    private final FetchProgressTracker progress;
    private final PeriodicTask hostProgressReport;
    private @Nullable Download download;

    /** Null unless a plan is being made. Then it has the pieces that were lost meanwhile. */
    private @Nullable BitSet lostDuringPlanning;

    ReplicaStorage(
            NodeContext context,
            Owner owner,
            Manifest manifest,
            ReadOptions options,
            BroadcastChannel channel,
            OriginConnector origin,
            PeerListeners peerListeners) {
        this.context = context;
        this.owner = owner;
        this.channel = channel;
        this.origin = origin;
        this.peerListeners = peerListeners;
        this.reporter = context.createReporter(manifest.id());
        this.pieceSet =
                new PieceSet(options.createSource(context.storage(), manifest.secret(), manifest.layout()), false);
        this.progress = new FetchProgressTracker(context.lock(), reporter, manifest.layout());
        this.hostProgressReport = new PeriodicTask(context.lock(), PROGRESS_PERIOD_NANOS, this::reportHostProgress);
    }

    PieceSet pieceSet() {
        return pieceSet;
    }

    FetchProgressTracker progress() {
        return progress;
    }

    @Nullable
    Download download() {
        return download;
    }

    /** Returns whether pieces are missing, and neither the host nor a known neighbour can supply them. */
    boolean needsOrigin() {
        return !pieceSet.isShared() && download != null && !download.hasJoinResponse() && !download.isComplete();
    }

    /** Returns null unless the value is durable. */
    @Nullable
    DurableSource findDurableSource() {
        return pieceSet.source() instanceof DurableSource durable ? durable : null;
    }

    /** Call it after {@link PieceSet#shareWithHost}. */
    PieceReader openReader(Runnable onProgress) {
        PieceReader reader = new PieceReader(pieceSet, onProgress, this);
        if (progress.isFinished()) {
            reporter.count(Counter.BYTES_FROM_HOST, pieceSet.layout().wireSize());
        } else if (pieceSet.isShared()) {
            hostProgressReport.start();
        } else {
            planDownload();
        }
        return reader;
    }

    void close(BroadcastException reason, Executor cleanupExecutor) {
        closeDownload();
        pieceSet.close(reason, cleanupExecutor);
    }

    @Override
    public void onPieceLost(int index) {
        context.lock().run(() -> {
            if (lostDuringPlanning != null) {
                lostDuringPlanning.set(index);
            } else if (pieceSet.source().needsNewPlan()) {
                closeDownload();
                planDownload();
            } else if (download != null && download.isContent()) {
                download.refetch(index);
            } else {
                reporter.reportCorruptPiece(index, "in this host's store");
            }
        });
    }

    @Override
    public void onClaimed() {
        context.lock().run(this::planDownload);
    }

    @Override
    public void onIndexFetched() {
        closeDownload();
        planDownload();
    }

    @Override
    public void onOvertaken() {
        closeDownload();
        pieceSet.followHost();
        hostProgressReport.start();
        owner.sendJoin();
    }

    @Override
    public void onFailed(BroadcastException reason) {
        owner.onFetchFailed(reason);
    }

    private void planDownload() {
        if (pieceSet.failure().isPresent() || download != null || lostDuringPlanning != null) {
            return;
        }
        lostDuringPlanning = new BitSet();
        if (!pieceSet.source().isPlanningBlocking()) {
            onPlanned(pieceSet.planFetch());
            return;
        }
        context.loadExecutor().execute(() -> {
            try {
                Optional<FetchPlan> plan = pieceSet.planFetch();
                context.lock().run(() -> onPlanned(plan));
            } catch (RuntimeException | OutOfMemoryError e) {
                context.lock().run(() -> {
                    if (pieceSet.failure().isEmpty()) {
                        owner.onFetchFailed(
                                e instanceof BroadcastException known
                                        ? known
                                        : new BroadcastException(
                                                "Broadcast " + channel.id().number() + " cannot be fetched: " + e, e));
                    }
                });
            }
        });
    }

    private void onPlanned(Optional<FetchPlan> result) {
        BitSet lost = requireNonNull(lostDuringPlanning);
        lostDuringPlanning = null;
        if (result.isEmpty() && pieceSet.isFollowingHost()) {
            hostProgressReport.start();
        } else if (result.isEmpty() || pieceSet.source().needsNewPlan()) {
            // Meanwhile the reader has taken the host's claim, or has lost its bases.
            planDownload();
        } else if (pieceSet.failure().isEmpty()) {
            FetchPlan plan = result.get();
            if (plan.isContent()) {
                plan.present().andNot(lost);
            }
            progress.start(plan);
            download = new Download(context, this, channel, origin, peerListeners, pieceSet, progress, plan);
            owner.sendJoin();
        }
    }

    private void closeDownload() {
        if (download != null) {
            download.close();
            download = null;
        }
    }

    private boolean reportHostProgress() {
        if (download != null
                || lostDuringPlanning != null
                || progress.isFinished()
                || pieceSet.failure().isPresent()
                || !pieceSet.hasReaders()) {
            return false;
        }
        progress.setPresentCount(pieceSet.presentCount());
        progress.update(0);
        return true;
    }
}
