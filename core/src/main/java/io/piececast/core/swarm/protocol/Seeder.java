package io.piececast.core.swarm.protocol;

import static io.piececast.runtime.net.Scheduler.MILLISECOND;
import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastEvent;
import io.piececast.BroadcastException;
import io.piececast.BroadcastId;
import io.piececast.BroadcastInfo;
import io.piececast.Counter;
import io.piececast.FetchException;
import io.piececast.core.chunk.ChunkSource;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.core.chunk.PieceReader;
import io.piececast.core.chunk.PieceSet;
import io.piececast.core.content.ReadOptions;
import io.piececast.core.swarm.policy.OverlayTopology;
import io.piececast.core.swarm.policy.PeerContact;
import io.piececast.core.swarm.policy.PushScheduler;
import io.piececast.core.swarm.policy.SwarmEstimator;
import io.piececast.core.swarm.protocol.Message.Ack;
import io.piececast.core.swarm.protocol.Message.Bitmap;
import io.piececast.core.swarm.protocol.Message.Cancel;
import io.piececast.core.swarm.protocol.Message.Destroyed;
import io.piececast.core.swarm.protocol.Message.DropPeer;
import io.piececast.core.swarm.protocol.Message.Have;
import io.piececast.core.swarm.protocol.Message.Join;
import io.piececast.core.swarm.protocol.Message.JoinResponse;
import io.piececast.core.swarm.protocol.Message.Needs;
import io.piececast.core.swarm.protocol.Message.Piece;
import io.piececast.core.swarm.protocol.Message.Reject;
import io.piececast.core.swarm.protocol.Message.Release;
import io.piececast.core.swarm.protocol.Message.Released;
import io.piececast.core.swarm.protocol.Message.Request;
import io.piececast.core.swarm.protocol.Message.Signal;
import io.piececast.core.swarm.protocol.Message.Unpersist;
import io.piececast.core.swarm.protocol.Message.Unpersisted;
import io.piececast.runtime.net.Channel;
import io.piececast.runtime.net.ChannelHandler;
import io.piececast.runtime.net.PeerConnection;
import io.piececast.runtime.net.PeriodicTask;
import io.piececast.runtime.net.ProtocolLock;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The origin's side of one broadcast: it tracks the receivers, pushes pieces, and sends unpersist and destroy. */
final class Seeder implements ChannelHandler, PeerConnection.User, ReadSession.Source {
    private static final long TICK_NANOS = 10 * MILLISECOND;

    interface Owner {
        void recordDestroy(BroadcastId id, String callSite);

        /** The broadcast is destroyed, and its receivers have acknowledged that or timed out. */
        void removeSeeder(BroadcastId id);
    }

    private static final class Member {
        boolean swarming;
        boolean hasReadValue;
        Map<Integer, Long> masks = Map.of();
    }

    private final ProtocolLock lock;
    private final NodeContext.Limits limits;
    private final Owner owner;
    private final SwarmEstimator estimator;
    private final EventReporter reporter;
    private final BroadcastChannel channel;
    private final PieceSet pieceSet;
    private final ValueOwner valueOwner;
    private final String createCallSite;
    private final boolean allowsRemoteDestroy;
    private final Map<PeerConnection, Member> members = new LinkedHashMap<>();
    private final Map<UUID, PeerConnection> connectionsByNodeId = new HashMap<>();
    private final List<ReadSession> sessions = new ArrayList<>();
    private final ReleaseRounds releaseRounds;
    private final OverlayTopology topology;
    private final PieceUploader uploader;
    private final PushScheduler<PeerConnection> pushScheduler;
    private final PeriodicTask pushTimeoutCheck;
    private int swarmingCount;
    private int finishedCount;
    private int epoch;
    private @Nullable String destroyCallSite;

    Seeder(
            NodeContext context,
            Owner owner,
            SwarmEstimator estimator,
            Manifest manifest,
            PieceSet pieceSet,
            ValueOwner valueOwner,
            String createCallSite,
            boolean allowsRemoteDestroy) {
        this.lock = context.lock();
        this.limits = context.limits();
        this.allowsRemoteDestroy = allowsRemoteDestroy;
        this.owner = owner;
        this.estimator = estimator;
        this.reporter = context.createReporter(manifest.id());
        this.channel = BroadcastChannel.create(manifest);
        this.pieceSet = pieceSet;
        this.valueOwner = valueOwner;
        this.createCallSite = createCallSite;
        this.releaseRounds = new ReleaseRounds(lock, limits.releaseTimeout());
        this.topology = new OverlayTopology(context.network().random());
        this.uploader = new PieceUploader(channel, pieceSet, context.loadExecutor(), this::onPieceLost);
        this.pushScheduler = new PushScheduler<>(manifest.layout(), lock::now, new PushListener());
        this.pushTimeoutCheck = new PeriodicTask(lock, TICK_NANOS, this::checkPushTimeouts);
        reporter.report(BroadcastEvent.Type.PUBLISHED, createCallSite);
    }

    /** Answers a message about a broadcast that has been destroyed. */
    static void replyDestroyed(BroadcastChannel channel, PeerConnection connection, Message message, String callSite) {
        if (message instanceof Join || message instanceof Release) {
            channel.send(connection, new Destroyed(callSite));
        }
        if (message instanceof Release release) {
            channel.send(connection, new Released(release.requestId(), false));
        }
    }

    boolean isDestroyed() {
        return destroyCallSite != null;
    }

    Optional<BroadcastInfo> findInfo() {
        PieceLayout layout = pieceSet.layout();
        return isDestroyed()
                ? Optional.empty()
                : Optional.of(new BroadcastInfo(
                        channel.id(),
                        true,
                        layout.size(),
                        layout.wireSize(),
                        layout.pieceCount(),
                        members.size(),
                        finishedCount,
                        createCallSite));
    }

    ChunkSource source() {
        return pieceSet.source();
    }

    ReadSession openSession() {
        ReadSession session = new ReadSession(lock, limits.releaseTimeout(), this);
        session.onOriginResponded();
        sessions.add(session);
        return session;
    }

    @Override
    public PieceSet getPieceSet(ReadOptions options) {
        return pieceSet;
    }

    @Override
    public PieceReader openReader(Runnable onProgress) {
        return new PieceReader(pieceSet, onProgress, index -> {
            reporter.reportCorruptPiece(index, "in the origin's store");
            throw new FetchException(
                    "Piece " + index + " of broadcast " + channel.id().number()
                            + " is corrupt in the origin's own store. Check piececast.store.dir, and broadcast again.");
        });
    }

    @Override
    public void onSessionClosed(ReadSession session) {
        sessions.remove(session);
    }

    /** Destroys, or with a null {@code callSite} unpersists. Completes when the live receivers have done so too. */
    CompletableFuture<Void> release(@Nullable String callSite) {
        epoch++;
        Message message = callSite != null ? new Destroyed(callSite) : new Unpersist(epoch);
        members.keySet().forEach(connection -> channel.send(connection, message));
        CompletableFuture<Void> acknowledged = releaseRounds.start(epoch, members.keySet());
        if (callSite == null) {
            valueOwner.dropValue();
            reporter.report(BroadcastEvent.Type.UNPERSISTED, "");
            return acknowledged;
        }
        destroy(callSite);
        return acknowledged.thenRun(() -> {
            members.keySet().forEach(connection -> connection.removeUser(this));
            members.clear();
            owner.removeSeeder(channel.id());
        });
    }

    /** Destroys the broadcast, and waits for no receiver. */
    void close() {
        if (!isDestroyed()) {
            var _ = release("the close() of its BroadcastManager");
        }
        releaseRounds.expire(epoch);
    }

    @Override
    public Channel channel() {
        return channel.channel();
    }

    @Override
    public void onMessage(PeerConnection connection, ByteBuffer bytes, ByteBuffer payload) throws ProtocolException {
        Message message = channel.decode(bytes);
        if (destroyCallSite != null && message != Signal.LEAVE && !(message instanceof Unpersisted)) {
            replyDestroyed(channel, connection, message, destroyCallSite);
            return;
        }
        switch (message) {
            case Ack ack -> pushScheduler.onAck(connection, ack.index(), ack.kibPerSecond());
            case Request(int index, long mask, boolean bypassRateLimit)
            when members.containsKey(connection) && (bypassRateLimit || pushScheduler.tryAdmitRequest(index)) ->
                uploader.upload(connection, index, mask, false);
            case Request request -> channel.send(connection, new Reject(request.index()));
            case Cancel cancel -> uploader.cancel(connection, cancel.index());
            case Join join -> onJoin(connection, join);
            case Needs needs -> onNeeds(connection, needs);
            case Signal signal -> onSignal(connection, signal);
            case Unpersisted unpersisted -> releaseRounds.acknowledge(connection, unpersisted.epoch());
            case Release release -> onRelease(connection, release);
            case JoinResponse _,
                    DropPeer _,
                    Released _,
                    Unpersist _,
                    Destroyed _,
                    Bitmap _,
                    Have _,
                    Reject _,
                    Piece _ -> {}
        }
    }

    @Override
    public void onConnectionClosed(PeerConnection connection) {
        removeMember(connection);
    }

    private void onSignal(PeerConnection connection, Signal signal) {
        switch (signal) {
            case LEAVE -> removeMember(connection);
            case ALL_PIECES_RECEIVED -> pushScheduler.removeReceiver(connection, false);
            case VALUE_READ -> {
                Member member = members.get(connection);
                if (member != null && !member.hasReadValue) {
                    member.hasReadValue = true;
                    finishedCount++;
                }
            }
            case NEED_NEIGHBOURS -> sendJoinResponse(connection, topology.sampleContacts(connection.remoteId()));
            case PEER_HELLO, PEER_HELLO_ACK, PEER_CLOSE -> {}
        }
    }

    private void onRelease(PeerConnection connection, Release release) {
        if (release.destroyCallSite() != null && !allowsRemoteDestroy) {
            channel.send(connection, new Released(release.requestId(), true));
            return;
        }
        CompletableFuture<Void> acknowledged = release(release.destroyCallSite());
        Runnable reply = () -> channel.send(connection, new Released(release.requestId(), false));
        if (release.blocking()) {
            var _ = acknowledged.runAfterBoth(valueOwner.getCleanupFuture(), () -> lock.run(reply));
        } else {
            reply.run();
        }
    }

    private void destroy(String callSite) {
        destroyCallSite = callSite;
        pushScheduler.resetFrontier(channel.pieceCount());
        members.forEach((connection, member) -> leaveSwarm(connection, member, false));
        BroadcastException reason = new BroadcastDestroyedException(channel.id().number(), callSite);
        pieceSet.close(reason, valueOwner::scheduleCleanup);
        sessions.forEach(session -> session.fail(reason));
        owner.recordDestroy(channel.id(), callSite);
        valueOwner.destroyValue(callSite);
        reporter.report(BroadcastEvent.Type.DESTROYED, callSite);
    }

    private void onJoin(PeerConnection connection, Join join) {
        // A receiver may reconnect before its old connection times out. If this join is the stale one, closing the
        // other connection makes it join again.
        PeerConnection previous = connectionsByNodeId.put(connection.remoteId(), connection);
        if (previous != null && previous != connection) {
            previous.close("replaced by another connection");
        }
        Member member = members.computeIfAbsent(connection, _ -> new Member());
        estimator.recordJoin(connection.isWithinHost(), members.size());
        connection.addUser(this);
        leaveSwarm(connection, member, true);
        List<PeerContact> neighbours = List.of();
        if (join.swarming()) {
            if (swarmingCount++ == 0) {
                estimator.recordSwarm();
                pushScheduler.resetFrontier(join.firstMissingIndex());
            }
            member.swarming = true;
            neighbours = join.address() == null
                    ? topology.sampleContacts(connection.remoteId())
                    : topology.add(new PeerContact(connection.remoteId(), join.address()), this::sendDropPeer);
        }
        sendJoinResponse(connection, neighbours);
        if (join.swarming() && !join.selective() && join.firstMissingIndex() < channel.pieceCount()) {
            pushScheduler.addReceiver(connection);
        }
    }

    private void onNeeds(PeerConnection connection, Needs needs) {
        Member member = members.get(connection);
        if (member != null && member.swarming) {
            member.masks = needs.masks();
            pushScheduler.removeReceiver(connection, true);
            pushScheduler.addReceiver(connection, needs.present());
        }
    }

    private void sendJoinResponse(PeerConnection connection, List<PeerContact> neighbours) {
        channel.send(connection, new JoinResponse(epoch, pushScheduler.frontier(), neighbours));
    }

    private void sendDropPeer(UUID receiverId, UUID neighbourId) {
        channel.send(requireNonNull(connectionsByNodeId.get(receiverId)), new DropPeer(neighbourId));
    }

    private void leaveSwarm(PeerConnection connection, Member member, boolean retryPushes) {
        uploader.cancelAll(connection);
        if (member.swarming) {
            member.swarming = false;
            member.masks = Map.of();
            swarmingCount--;
            topology.remove(connection.remoteId());
            pushScheduler.removeReceiver(connection, retryPushes);
        }
    }

    private void removeMember(PeerConnection connection) {
        Member member = members.remove(connection);
        if (member != null) {
            connectionsByNodeId.remove(connection.remoteId(), connection);
            connection.removeUser(this);
            leaveSwarm(connection, member, !isDestroyed());
            releaseRounds.acknowledge(connection, epoch);
        }
    }

    private void onPieceLost(int index) {
        reporter.reportCorruptPiece(index, "in the origin's store");
        pushScheduler.onPieceLost(index);
    }

    private boolean checkPushTimeouts() {
        return pushScheduler.checkTimeouts(pushTimeoutCheck.getPauseNanos());
    }

    private final class PushListener implements PushScheduler.Listener<PeerConnection> {
        @Override
        public void push(PeerConnection receiver, int index, boolean isRetry) {
            reporter.count(Counter.RETRIES, isRetry ? 1 : 0);
            pushTimeoutCheck.start();
            long mask = requireNonNull(members.get(receiver)).masks.getOrDefault(index, ChunkSource.WHOLE);
            uploader.upload(receiver, index, mask, true);
        }

        @Override
        public void onAllPushed(long ackedBytes, long elapsedNanos) {
            estimator.recordTransfer(ackedBytes, elapsedNanos);
            members.forEach((connection, member) -> {
                if (member.swarming) {
                    sendJoinResponse(connection, List.of());
                }
            });
        }
    }
}
