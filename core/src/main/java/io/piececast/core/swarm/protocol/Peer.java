package io.piececast.core.swarm.protocol;

import io.piececast.core.swarm.policy.PeerState;
import io.piececast.runtime.net.PeerConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** One source of pieces in a {@link Download}: a neighbour, or the origin. */
final class Peer extends PeerState {
    final UUID nodeId;
    final PeerConnection connection;
    final List<Integer> unannounced = new ArrayList<>();
    boolean announcedSinceTick;

    Peer(UUID nodeId, PeerConnection connection, int pieceSize) {
        super(pieceSize);
        this.nodeId = nodeId;
        this.connection = connection;
    }
}
