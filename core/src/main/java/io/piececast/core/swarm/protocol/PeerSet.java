package io.piececast.core.swarm.protocol;

import static io.piececast.runtime.net.Scheduler.SECOND;

import io.piececast.core.swarm.policy.PeerContact;
import io.piececast.core.swarm.policy.PiecePicker;
import io.piececast.core.swarm.protocol.Message.Bitmap;
import io.piececast.core.swarm.protocol.Message.Signal;
import io.piececast.runtime.net.Network;
import io.piececast.runtime.net.PeerConnection;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One {@link Download}'s neighbours: it connects to them, exchanges hellos, and records why they were lost. */
final class PeerSet implements PeerConnection.User {
    private static final int MIN_RESPONSIVE_PEERS = 4;
    private static final int MAX_PEERS = 64;
    private static final int MAX_RECORDED_FAILURES = 8;
    private static final long MAX_REQUEST_INTERVAL_NANOS = 8 * SECOND;

    private final Network network;
    private final BroadcastChannel channel;
    private final int pieceSize;
    private final PiecePicker picker;
    private final Consumer<Peer> onPeerLost;
    private final Map<PeerConnection, Peer> peers = new LinkedHashMap<>();
    private final Set<UUID> bannedIds = new HashSet<>();
    private final Map<String, String> failuresByAddress = new LinkedHashMap<>();
    private boolean hasActivatedAny;
    private long requestIntervalNanos = SECOND / 2;
    private long lastRequestNanos;

    PeerSet(Network network, BroadcastChannel channel, int pieceSize, PiecePicker picker, Consumer<Peer> onPeerLost) {
        this.network = network;
        this.channel = channel;
        this.pieceSize = pieceSize;
        this.picker = picker;
        this.onPeerLost = onPeerLost;
        this.lastRequestNanos = network.lock().now();
    }

    Collection<Peer> peers() {
        return peers.values();
    }

    @Nullable
    Peer find(PeerConnection connection) {
        return peers.get(connection);
    }

    void connect(PeerContact contact) {
        if (peers.size() >= MAX_PEERS
                || bannedIds.contains(contact.nodeId())
                || peers.values().stream().anyMatch(peer -> peer.nodeId.equals(contact.nodeId()))) {
            return;
        }
        PeerConnection connection = network.getOrConnect(contact.address());
        if (!peers.containsKey(connection)) {
            addPeer(contact.nodeId(), connection);
            if (connection.isOpen()) {
                onConnectionOpened(connection);
            }
        }
    }

    void onSignal(PeerConnection connection, Signal signal) {
        Peer peer = peers.get(connection);
        if (signal == Signal.PEER_CLOSE) {
            removePeer(connection, null);
        } else if (signal == Signal.PEER_HELLO
                && !bannedIds.contains(connection.remoteId())
                && (peer != null || peers.size() < MAX_PEERS)) {
            // The peer has started a new download, so its earlier offers are stale.
            removePeer(connection, null);
            channel.send(connection, Signal.PEER_HELLO_ACK);
            activate(addPeer(connection.remoteId(), connection));
        } else if (signal == Signal.PEER_HELLO_ACK && peer != null) {
            activate(peer);
        } else {
            channel.send(connection, Signal.PEER_CLOSE);
        }
    }

    void ban(Peer peer) {
        bannedIds.add(peer.nodeId);
        channel.send(peer.connection, Signal.PEER_CLOSE);
        removePeer(peer.connection, "it sent a corrupt piece");
    }

    void disconnectIf(Predicate<UUID> idFilter) {
        for (Peer peer : List.copyOf(peers.values())) {
            if (idFilter.test(peer.nodeId)) {
                if (peer.connection.isOpen()) {
                    channel.send(peer.connection, Signal.PEER_CLOSE);
                }
                removePeer(peer.connection, null);
                peer.connection.closeIfUnused();
            }
        }
    }

    /** Returns true, with exponential backoff, while too few neighbours respond. */
    boolean shouldRequestMore() {
        long now = network.lock().now();
        if (now - lastRequestNanos < requestIntervalNanos
                || peers.values().stream().filter(Peer::isResponsive).count() >= MIN_RESPONSIVE_PEERS) {
            return false;
        }
        lastRequestNanos = now;
        requestIntervalNanos = Math.min(MAX_REQUEST_INTERVAL_NANOS, 2 * requestIntervalNanos);
        return true;
    }

    /** Returns whether every neighbour that was tried has failed. */
    boolean areAllLost() {
        return peers.isEmpty() && !failuresByAddress.isEmpty();
    }

    /** Returns whether there were neighbours to try, and none ever responded. */
    boolean wereUnreachable() {
        return !hasActivatedAny && !(peers.isEmpty() && failuresByAddress.isEmpty());
    }

    /** Returns each neighbour's address with its state or failure. */
    String describeStates() {
        Map<String, String> states = new LinkedHashMap<>(failuresByAddress);
        for (Peer peer : peers.values()) {
            states.put(
                    peer.connection.describe(), peer.isResponsive() ? "has none of the missing pieces" : "no answer");
        }
        StringJoiner text = new StringJoiner("; ").setEmptyValue("none");
        states.forEach((address, state) -> text.add(address + " (" + state + ")"));
        return text.toString();
    }

    @Override
    public void onConnectionOpened(PeerConnection connection) {
        Peer peer = peers.get(connection);
        if (peer != null && peer.nodeId.equals(connection.remoteId())) {
            channel.send(connection, Signal.PEER_HELLO);
        } else {
            removePeer(connection, "another manager answers there");
        }
    }

    @Override
    public void onConnectionClosed(PeerConnection connection) {
        removePeer(connection, connection.closeReason());
    }

    private Peer addPeer(UUID nodeId, PeerConnection connection) {
        Peer peer = new Peer(nodeId, connection, pieceSize);
        peers.put(connection, peer);
        connection.addUser(this);
        return peer;
    }

    private void activate(Peer peer) {
        peer.activate();
        hasActivatedAny = true;
        channel.send(peer.connection, new Bitmap(picker.copyPresent()));
    }

    private void removePeer(PeerConnection connection, @Nullable String failure) {
        Peer peer = peers.remove(connection);
        if (peer == null) {
            return;
        }
        connection.removeUser(this);
        if (failure != null && failuresByAddress.size() < MAX_RECORDED_FAILURES) {
            failuresByAddress.put(connection.describe(), failure);
        }
        onPeerLost.accept(peer);
    }
}
