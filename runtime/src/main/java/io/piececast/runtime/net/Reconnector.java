package io.piececast.runtime.net;

import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a connection to one endpoint that has several addresses. Each round tries them all at once, and rounds repeat
 * with exponential backoff. Guarded by the {@link ProtocolLock}.
 *
 * <pre>
 * WAITING --connectNow(), or the backoff ends--&gt; CONNECTING --accept()--&gt; CONNECTED
 * CONNECTING --every address has failed--&gt; WAITING &lt;--closed or rejected-- CONNECTED
 * </pre>
 */
public final class Reconnector {
    private static final long MIN_BACKOFF_NANOS = 50 * Scheduler.MILLISECOND;
    private static final long MAX_BACKOFF_NANOS = 2 * Scheduler.SECOND;

    /** Gives the addresses for a round. */
    public interface AddressSource {
        /** Calls {@code callback} once, under the lock, now or later. An unresolved address counts as a failure. */
        void resolve(Consumer<List<InetSocketAddress>> callback);
    }

    /** Called under the lock. */
    public interface Listener {
        /** A connection is open. Call {@link #accept} or {@link #reject}, now or after an exchange of messages. */
        void onCandidate(PeerConnection candidate);

        /** The accepted connection was closed or rejected. */
        void onConnectionLost();

        /** No address was accepted. See {@link #isAbsent}. */
        void onRoundFailed();
    }

    private enum State {
        WAITING,
        CONNECTING,
        CONNECTED,
        CLOSED
    }

    private final Network network;
    private final AddressSource addresses;
    private final Listener listener;
    private final Set<PeerConnection> candidates = new LinkedHashSet<>();
    private final Map<String, String> failures = new LinkedHashMap<>();
    private final PeerConnection.User user = new ConnectionUser();
    private State state = State.WAITING;
    private @Nullable PeerConnection connection;
    private int round;
    private boolean absentSoFar;
    private boolean absent;
    private long backoffNanos = MIN_BACKOFF_NANOS;
    private long lostNanos;

    /** Does nothing until {@link #connectNow}. */
    public Reconnector(Network network, AddressSource addresses, Listener listener) {
        this.network = network;
        this.addresses = addresses;
        this.listener = listener;
        this.lostNanos = network.lock().now();
    }

    /** Returns the accepted connection, if there is one. */
    public @Nullable PeerConnection connection() {
        return connection;
    }

    /** Returns whether the last round found for certain that the endpoint is at none of its addresses. */
    public boolean isAbsent() {
        return absent;
    }

    /** Returns how long there has been no accepted connection. */
    public long getDisconnectedNanos() {
        return connection != null ? 0 : network.lock().now() - lostNanos;
    }

    /** Returns each address with its latest failure, as {@code host:port (reason); ...}. */
    public String describeFailures() {
        StringJoiner text = new StringJoiner("; ");
        failures.forEach((address, reason) -> text.add(address + " (" + reason + ")"));
        return text.toString();
    }

    /** Starts a round, if it is between rounds. */
    public void connectNow() {
        if (state == State.WAITING) {
            state = State.CONNECTING;
            round++;
            addresses.resolve(this::startRound);
        }
    }

    /** Makes {@code candidate} the connection and drops the others. Returns false if it is no longer a candidate. */
    public boolean accept(PeerConnection candidate) {
        if (!candidates.remove(candidate)) {
            return false;
        }
        releaseCandidates();
        connection = candidate;
        state = State.CONNECTED;
        absent = false;
        return true;
    }

    /**
     * Stops using a candidate or the accepted connection, without closing it.
     *
     * @param isAbsent whether the endpoint is certainly not at that address
     */
    public void reject(PeerConnection rejected, String reason, boolean isAbsent) {
        if (rejected == connection) {
            recordFailure(rejected, reason);
            connection = null;
            long now = network.lock().now();
            // A connection that is lost again at once does not reset the backoff.
            backoffNanos = now - lostNanos > 2 * MAX_BACKOFF_NANOS ? MIN_BACKOFF_NANOS : backoffNanos;
            lostNanos = now;
            scheduleRetry();
            listener.onConnectionLost();
        } else if (candidates.remove(rejected)) {
            recordFailure(rejected, reason);
            absentSoFar &= isAbsent;
            endRoundIfFailed();
        }
    }

    /** Releases its connections, which stay open for their other users. */
    public void close() {
        state = State.CLOSED;
        releaseCandidates();
        if (connection != null) {
            connection.removeUser(user);
            connection = null;
        }
    }

    private void startRound(List<InetSocketAddress> resolved) {
        if (state != State.CONNECTING) {
            return;
        }
        absentSoFar = true;
        Map<String, String> earlierFailures = Map.copyOf(failures);
        failures.clear();
        for (InetSocketAddress address : resolved) {
            String name = PeerConnection.describe(address);
            if (address.isUnresolved()) {
                failures.put(name, "this name is unknown here");
                absentSoFar = false;
            } else {
                failures.put(name, earlierFailures.getOrDefault(name, "no answer"));
                PeerConnection candidate = network.getOrConnect(address);
                candidate.addUser(user);
                candidates.add(candidate);
            }
        }
        endRoundIfFailed();
        for (PeerConnection candidate : List.copyOf(candidates)) {
            if (candidate.isOpen()) {
                user.onConnectionOpened(candidate);
            }
        }
    }

    private void recordFailure(PeerConnection failed, String reason) {
        failed.removeUser(user);
        failures.put(PeerConnection.describe(failed.remoteAddress()), reason);
    }

    private void endRoundIfFailed() {
        if (candidates.isEmpty()) {
            absent = absentSoFar;
            scheduleRetry();
            listener.onRoundFailed();
        }
    }

    private void scheduleRetry() {
        state = State.WAITING;
        int failedRound = round;
        network.lock().schedule(backoffNanos + network.random().nextLong(backoffNanos / 2), () -> {
            if (round == failedRound) {
                connectNow();
            }
        });
        backoffNanos = Math.min(MAX_BACKOFF_NANOS, 2 * backoffNanos);
    }

    private void releaseCandidates() {
        for (PeerConnection candidate : candidates) {
            candidate.removeUser(user);
        }
        candidates.clear();
    }

    private final class ConnectionUser implements PeerConnection.User {
        @Override
        public void onConnectionOpened(PeerConnection opened) {
            if (candidates.contains(opened)) {
                listener.onCandidate(opened);
            }
        }

        @Override
        public void onConnectionClosed(PeerConnection closed) {
            reject(closed, closed.closeReason(), closed.wasRefused());
        }
    }
}
