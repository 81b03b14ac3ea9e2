package io.piececast.core.swarm.policy;

import io.piececast.core.chunk.PieceLayout;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps each source's window of requests full, and moves requests away from slow and lost sources. */
public final class RequestScheduler<P extends PeerState> {
    /** The download that it schedules for. */
    public interface Sources<P> {
        Collection<P> neighbours();

        /** Returns null while the origin is disconnected. */
        @Nullable
        P origin();

        /** Returns whether only the origin can supply pieces. */
        boolean isOriginOnly();

        void sendRequest(P peer, int index, boolean bypassRateLimit);
    }

    private final Sources<P> sources;
    private final PiecePicker picker;
    private final int pieceCount;

    /** A peer may have a durable value's piece from local data, long before the origin would push it. */
    private final boolean offersFollowPushes;

    private final LongSupplier clock;
    private final OriginFallbackPolicy fallback;

    /** Only its latency is used: that of all sources together. */
    private final InFlightWindow overall;

    private final BitSet corruptFromOrigin = new BitSet();

    public RequestScheduler(Sources<P> sources, PiecePicker picker, PieceLayout layout, LongSupplier clock) {
        this.sources = sources;
        this.picker = picker;
        this.pieceCount = layout.pieceCount();
        this.offersFollowPushes = !layout.isDurable();
        this.clock = clock;
        this.fallback = new OriginFallbackPolicy(pieceCount);
        this.overall = new InFlightWindow(layout.meanPieceSize(), 1, InFlightWindow.PULL_QUEUE_NANOS);
    }

    /** The origin has pushed all pieces below {@code frontier}. */
    public void advanceFrontier(int frontier) {
        fallback.advanceFrontier(frontier, clock.getAsLong());
    }

    public void onOffered(P peer, int index) {
        picker.setOffered(peer, index, true);
        if (offersFollowPushes) {
            advanceFrontier(index + 1);
        }
    }

    /** A requested piece has arrived, and is not verified yet. */
    public void onResponse(P peer, int index) {
        int inFlightCount = peer.requests.size();
        boolean wasOverdue = peer.requests.isOverdue();
        long latencyNanos = peer.requests.remove(index, clock.getAsLong());
        if (latencyNanos >= 0) {
            peer.window.addSample(latencyNanos, inFlightCount);
            if (!wasOverdue) {
                overall.addSample(latencyNanos, 0);
            }
        }
    }

    public void onRejected(P peer, int index) {
        peer.requests.remove(index, clock.getAsLong());
        if (!picker.unassign(index, peer)) {
            return;
        }
        if (peer == sources.origin()) {
            fallback.onRejected(index, clock.getAsLong());
        } else {
            picker.setOffered(peer, index, false);
        }
    }

    public void onCorrupt(P peer, int index, boolean fromOrigin) {
        picker.unassign(index, peer);
        if (fromOrigin && corruptFromOrigin.get(index)) {
            // A repeated corruption is in the origin's store, and an immediate retry would loop.
            fallback.onRejected(index, clock.getAsLong());
        } else if (fromOrigin) {
            corruptFromOrigin.set(index);
        }
    }

    /** A piece that was present is missing again. */
    public void onPieceLost(int index) {
        picker.markMissing(index);
        advanceFrontier(index + 1);
    }

    /** Returns how many requests must be repeated. */
    public int onPeerLost(P peer) {
        for (int index = peer.offered.nextSetBit(0); index >= 0; index = peer.offered.nextSetBit(index + 1)) {
            picker.setOffered(peer, index, false);
        }
        return reassignRequests(peer);
    }

    /**
     * Releases the requests that have timed out, and returns their number.
     *
     * @param pauseNanos how long this JVM was paused since the last call
     */
    public int checkTimeouts(List<P> peers, long pauseNanos) {
        long now = clock.getAsLong();
        int retryCount = 0;
        for (P peer : peers) {
            peer.requests.extendDeadlines(pauseNanos, now);
        }
        for (P peer : InFlightPieces.markOverdue(peers, state -> state.requests, now, overall.getTimeoutNanos())) {
            retryCount += reassignRequests(peer);
        }
        for (P peer : peers) {
            if (peer.requests.size() == 0 && isSlow(peer)) {
                peer.window.decayLatency();
            }
        }
        return retryCount;
    }

    /** Sends as many requests to a current source as its window allows. */
    public void fillWindow(P peer) {
        if (peer == sources.origin()) {
            fillOriginWindow(peer);
        } else if (!isSlow(peer)) {
            for (int index; peer.canRequest() && (index = pickNext(peer.offered)) >= 0; ) {
                request(peer, index, false);
            }
        } else if (peer.canRequest() && peer.requests.size() == 0) {
            BitSet exclusive = findUnoffered();
            exclusive.and(peer.offered);
            int index = pickNext(exclusive);
            if (index >= 0) {
                request(peer, index, false);
            }
        }
    }

    /** Returns whether any neighbour, however slow, offers a missing piece. */
    public boolean isAnyMissingPieceOffered() {
        BitSet offered = new BitSet();
        sources.neighbours().forEach(peer -> offered.or(peer.offered));
        offered.andNot(picker.copyPresent());
        return !offered.isEmpty();
    }

    public boolean hasRequestedFromOrigin() {
        return fallback.wasUsed();
    }

    public boolean wasRejectedByOrigin(int index) {
        return fallback.wasRejected(index);
    }

    private void fillOriginWindow(P origin) {
        if (!origin.canRequest() || picker.isComplete()) {
            return;
        }
        BitSet unoffered = findUnoffered();
        long timeoutNanos = sources.isOriginOnly() ? -1 : getRelayTimeoutNanos();
        int bypassBelowIndex = isWaitingForNeighbour() ? picker.firstMissingIndex() + 1 : pieceCount;
        while (origin.canRequest()) {
            OriginFallbackPolicy.Choice next =
                    fallback.chooseNext(unoffered, clock.getAsLong(), timeoutNanos, bypassBelowIndex);
            if (next == null) {
                break;
            }
            unoffered.clear(next.index());
            if (!origin.requests.contains(next.index())) {
                request(origin, next.index(), next.bypassRateLimit());
            }
        }
    }

    /** Neighbours that a firewall hides never respond, and are lost only at the connect timeout. */
    private long getRelayTimeoutNanos() {
        for (P peer : sources.neighbours()) {
            if (peer.isActive()) {
                return overall.getTimeoutNanos();
            }
        }
        return Math.min(overall.getTimeoutNanos(), InFlightWindow.MIN_INITIAL_TIMEOUT_NANOS);
    }

    /** A piece from the only neighbour is relayed to nobody, so the reader's order is the best one. */
    private int pickNext(BitSet candidates) {
        return sources.neighbours().size() == 1 ? picker.pickFirst(candidates) : picker.pick(candidates);
    }

    private boolean isWaitingForNeighbour() {
        for (P peer : sources.neighbours()) {
            if (peer.requests.size() > 0 && !isSlow(peer)) {
                return true;
            }
        }
        return false;
    }

    private void request(P peer, int index, boolean bypassRateLimit) {
        picker.assign(index, peer);
        peer.requests.add(index, clock.getAsLong());
        sources.sendRequest(peer, index, bypassRateLimit);
    }

    private BitSet findUnoffered() {
        BitSet unoffered = picker.copyUnassigned();
        for (P peer : sources.neighbours()) {
            if (!isSlow(peer)) {
                unoffered.andNot(peer.offered);
            }
        }
        return unoffered;
    }

    private boolean isSlow(P peer) {
        return peer.requests.isOverdue() || peer.window.getLatencyNanos() > overall.getTimeoutNanos() / 2;
    }

    private int reassignRequests(P peer) {
        int count = 0;
        for (int index : peer.requests.indexes()) {
            count += picker.unassign(index, peer) ? 1 : 0;
        }
        return count;
    }
}
