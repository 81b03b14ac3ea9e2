package io.piececast.core.swarm.protocol;

import io.piececast.runtime.net.Network;
import io.piececast.runtime.net.PeerConnection;
import io.piececast.runtime.net.Reconnector;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The connection to one origin, shared by its broadcasts. It reconnects for as long as it has a user. */
final class OriginConnector implements Reconnector.Listener {
    interface User {
        void onOriginConnected(PeerConnection connection);

        void onOriginLost();

        /** Every address has failed. See {@link #isAbsent}. */
        void onOriginUnreachable();
    }

    private final UUID originId;
    private final List<InetSocketAddress> addresses;
    private final Reconnector reconnector;
    private final Runnable onUnused;
    private final Set<User> users = new LinkedHashSet<>();

    /** {@code onUnused} runs when the last user is removed. This connector is then closed. */
    OriginConnector(Network network, UUID originId, List<InetSocketAddress> addresses, Runnable onUnused) {
        this.originId = originId;
        this.addresses = addresses;
        this.reconnector = new Reconnector(network, callback -> callback.accept(addresses), this);
        this.onUnused = onUnused;
    }

    @Nullable
    PeerConnection connection() {
        return reconnector.connection();
    }

    /** A new user may be told of the connection before this returns. */
    void addUser(User user) {
        PeerConnection connection = connection();
        if (users.add(user) && connection != null) {
            user.onOriginConnected(connection);
        } else {
            connectNow();
        }
    }

    void connectNow() {
        reconnector.connectNow();
    }

    void removeUser(User user) {
        if (users.remove(user) && users.isEmpty()) {
            reconnector.close();
            onUnused.run();
        }
    }

    /** Returns whether the origin is certainly at none of its addresses. */
    boolean isAbsent() {
        return reconnector.isAbsent();
    }

    long getDisconnectedNanos() {
        return reconnector.getDisconnectedNanos();
    }

    /** Returns the connection's state and the fix, as sentences. */
    String describeState() {
        PeerConnection connection = connection();
        if (connection != null) {
            return "The origin at " + connection.describe() + " is connected, but has stopped sending.";
        }
        boolean isLoopback =
                addresses.stream().allMatch(address -> address.getAddress().isLoopbackAddress());
        return "The origin cannot be reached at " + reconnector.describeFailures()
                + ". Its BroadcastManager must stay open until receivers have the value; if it has ended, broadcast again. "
                + (isLoopback
                        ? "A loopback address works only on the origin's own host: for other hosts, set"
                                + " piececast.bind.host at the origin."
                        : "If it is running, check firewalls, and piececast.bind.host and piececast.advertised.host there.");
    }

    @Override
    public void onCandidate(PeerConnection candidate) {
        if (!candidate.remoteId().equals(originId)) {
            reconnector.reject(
                    candidate, "another manager answers there, so the origin was restarted or is elsewhere", true);
        } else if (reconnector.accept(candidate)) {
            for (User user : List.copyOf(users)) {
                user.onOriginConnected(candidate);
            }
        }
    }

    @Override
    public void onConnectionLost() {
        List.copyOf(users).forEach(User::onOriginLost);
    }

    @Override
    public void onRoundFailed() {
        List.copyOf(users).forEach(User::onOriginUnreachable);
    }
}
