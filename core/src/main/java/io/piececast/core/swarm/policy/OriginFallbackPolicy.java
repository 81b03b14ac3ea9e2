package io.piececast.core.swarm.policy;

import static io.piececast.runtime.net.Scheduler.SECOND;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Decides which pieces a receiver requests from the origin: those that were pushed a while ago, and that no peer offers. */
final class OriginFallbackPolicy {
    private static final long BYPASS_DELAY_NANOS = SECOND;

    record Choice(int index, boolean bypassRateLimit) {}

    /** When this receiver learned that each piece had been pushed. */
    private final long[] pushedNanos;

    private final BitSet rejected = new BitSet();
    private int frontier;
    private boolean used;

    OriginFallbackPolicy(int pieceCount) {
        this.pushedNanos = new long[pieceCount];
    }

    /** All pieces below {@code newFrontier} have been pushed. */
    void advanceFrontier(int newFrontier, long now) {
        while (frontier < newFrontier) {
            pushedNanos[frontier++] = now;
        }
    }

    /** A second rejection restarts the piece's delay, since an immediate retry would fail too. */
    void onRejected(int index, long now) {
        if (rejected.get(index)) {
            pushedNanos[index] = now;
        }
        rejected.set(index);
    }

    boolean wasUsed() {
        return used;
    }

    boolean wasRejected(int index) {
        return rejected.get(index);
    }

    /**
     * Returns the next piece to request, if any.
     *
     * @param unoffered the unassigned pieces that no fast neighbour offers
     * @param timeoutNanos how long a pushed piece may take to reach a neighbour; negative if there is no neighbour
     * @param bypassBelowIndex only pieces below this index may bypass the origin's rate limit
     */
    @Nullable
    Choice chooseNext(BitSet unoffered, long now, long timeoutNanos, int bypassBelowIndex) {
        for (int index = unoffered.nextSetBit(0);
                index >= 0 && index < frontier;
                index = unoffered.nextSetBit(index + 1)) {
            long ageNanos = now - pushedNanos[index];
            boolean bypass = ageNanos > BYPASS_DELAY_NANOS + 2 * timeoutNanos && index < bypassBelowIndex;
            if (bypass || (ageNanos > timeoutNanos && !rejected.get(index))) {
                used = true;
                return new Choice(index, bypass || timeoutNanos < 0);
            }
            if (ageNanos <= timeoutNanos && !rejected.get(index)) {
                break;
            }
        }
        return null;
    }
}
