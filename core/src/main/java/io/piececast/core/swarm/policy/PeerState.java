package io.piececast.core.swarm.policy;

import java.util.BitSet;

/** What a receiver knows of one source of pieces: a neighbour, or the origin. */
public class PeerState {
    private static final int MIN_WINDOW = 2;

    final InFlightWindow window;
    final InFlightPieces requests = new InFlightPieces();
    final BitSet offered = new BitSet();
    private boolean active;

    public PeerState(int pieceSize) {
        this.window = new InFlightWindow(pieceSize, MIN_WINDOW, InFlightWindow.PULL_QUEUE_NANOS);
    }

    /** The peer has confirmed that it has this broadcast, and accepts requests from now on. */
    public void activate() {
        active = true;
    }

    public boolean isActive() {
        return active;
    }

    /** Returns whether it is active and has no overdue request. */
    public boolean isResponsive() {
        return active && !requests.isOverdue();
    }

    public boolean offers(int index) {
        return offered.get(index);
    }

    public boolean isRequested(int index) {
        return requests.contains(index);
    }

    boolean canRequest() {
        return isResponsive() && requests.size() < window.size();
    }
}
