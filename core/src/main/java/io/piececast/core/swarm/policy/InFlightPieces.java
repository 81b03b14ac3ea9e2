package io.piececast.core.swarm.policy;

import static io.piececast.runtime.net.Scheduler.SECOND;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The pieces in flight between this node and one other, oldest first. */
final class InFlightPieces {
    private static final long GRACE_NANOS = 2 * SECOND;

    private final Map<Integer, Long> startNanosByIndex = new LinkedHashMap<>();
    private boolean overdue;

    /**
     * Marks and returns the peers whose oldest piece has timed out. If most of the busy peers have, the delay is probably
     * local, and they get a grace period.
     */
    static <T> List<T> markOverdue(
            Collection<T> peers, Function<T, InFlightPieces> getPieces, long now, long timeoutNanos) {
        List<T> timedOut = new ArrayList<>();
        int busyCount = 0;
        for (T peer : peers) {
            InFlightPieces pieces = getPieces.apply(peer);
            if (!pieces.overdue && pieces.size() > 0) {
                busyCount++;
                if (pieces.getAgeNanos(now) > timeoutNanos) {
                    timedOut.add(peer);
                }
            }
        }
        if (timedOut.size() > 1 && 2 * timedOut.size() > busyCount) {
            timedOut.removeIf(peer -> getPieces.apply(peer).getAgeNanos(now) < timeoutNanos + GRACE_NANOS);
        }
        timedOut.forEach(peer -> getPieces.apply(peer).overdue = true);
        return timedOut;
    }

    void add(int index, long now) {
        startNanosByIndex.put(index, now);
    }

    /** Returns the piece's latency, or -1 if it was not in flight. */
    long remove(int index, long now) {
        Long startNanos = startNanosByIndex.remove(index);
        overdue &= !startNanosByIndex.isEmpty();
        return startNanos == null ? -1 : Math.max(1, now - startNanos);
    }

    boolean contains(int index) {
        return startNanosByIndex.containsKey(index);
    }

    Set<Integer> indexes() {
        return startNanosByIndex.keySet();
    }

    int size() {
        return startNanosByIndex.size();
    }

    /** Stays true until every piece in flight has been answered. */
    boolean isOverdue() {
        return overdue;
    }

    void extendDeadlines(long pauseNanos, long now) {
        if (pauseNanos > 0) {
            startNanosByIndex.replaceAll((_, startNanos) -> Math.min(now, startNanos + pauseNanos));
        }
    }

    private long getAgeNanos(long now) {
        return now - startNanosByIndex.values().iterator().next();
    }
}
