package io.piececast.core.swarm.policy;

import static io.piececast.runtime.net.Scheduler.SECOND;

import io.piececast.core.chunk.PieceLayout;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends each piece from the origin once, in order, to the fetching receivers in weighted round robin. It skips a piece
 * that one of them has already. Also rate-limits their requests.
 *
 * @param <R> identifies a receiver
 */
public final class PushScheduler<R> {
    /** A push also waits in its receiver's queue, and the origin's link must not go idle meanwhile. */
    private static final int MIN_WINDOW = 24;

    private static final int MIN_TARGET_WINDOW = 2;
    private static final double REQUESTS_PER_PUSH = 1 / 24.0;
    private static final double MAX_REQUEST_BURST = 32;
    private static final double MIN_WEIGHT = 0.02;

    /** Carries out the scheduler's decisions. */
    public interface Listener<R> {
        void push(R receiver, int index, boolean isRetry);

        /** The last piece was pushed for the first time. {@code ackedBytes} had arrived in {@code elapsedNanos}. */
        void onAllPushed(long ackedBytes, long elapsedNanos);
    }

    private final class Target {
        final R receiver;
        final BitSet present;
        final InFlightPieces pushes = new InFlightPieces();
        final InFlightWindow window =
                new InFlightWindow(layout.meanPieceSize(), MIN_TARGET_WINDOW, InFlightWindow.PUSH_QUEUE_NANOS);
        int kibPerSecond;
        double nextVirtualTime = virtualTime;

        Target(R receiver, BitSet present) {
            this.present = present;
            this.receiver = receiver;
        }
    }

    private final PieceLayout layout;
    private final LongSupplier clock;
    private final Listener<R> listener;
    private final Map<R, Target> targets = new LinkedHashMap<>();
    private final BitSet retries = new BitSet();

    /** The pieces that any target had when it was added. */
    private final BitSet skipped = new BitSet();

    private final Map<Integer, Long> servedNanosByIndex = new LinkedHashMap<>();
    private final InFlightWindow window;
    private int frontier;
    private int startIndex;
    private boolean hasSkipped;
    private long startNanos;
    private int inFlightCount;
    private int maxKibPerSecond;
    private double virtualTime;
    private double requestTokens = MAX_REQUEST_BURST / 4;

    public PushScheduler(PieceLayout layout, LongSupplier clock, Listener<R> listener) {
        this.layout = layout;
        this.clock = clock;
        this.listener = listener;
        this.window = new InFlightWindow(layout.meanPieceSize(), MIN_WINDOW, InFlightWindow.PUSH_QUEUE_NANOS);
    }

    /** Returns the index of the next piece that will be pushed for the first time. */
    public int frontier() {
        return frontier;
    }

    /** Restarts at {@code index}, when the pieces pushed so far are no longer in the swarm. */
    public void resetFrontier(int index) {
        frontier = index;
        retries.clear();
    }

    public void addReceiver(R receiver) {
        addReceiver(receiver, new BitSet(0));
    }

    /** Takes over {@code present}, the pieces that the receiver has. */
    public void addReceiver(R receiver, BitSet present) {
        hasSkipped = !present.isEmpty() || (hasSkipped && !targets.isEmpty());
        skipped.or(present);
        if (targets.isEmpty()) {
            startNanos = clock.getAsLong();
            startIndex = frontier;
        }
        targets.put(receiver, new Target(receiver, present));
        fillWindow();
    }

    /** With {@code retryPushes}, its unacknowledged pieces go to other receivers. */
    public void removeReceiver(R receiver, boolean retryPushes) {
        Target target = targets.remove(receiver);
        if (target != null) {
            if (!target.present.isEmpty()) {
                skipped.clear();
                targets.values().forEach(other -> skipped.or(other.present));
            }
            if (!target.pushes.isOverdue()) {
                inFlightCount -= target.pushes.size();
                if (retryPushes) {
                    scheduleRetries(target);
                }
            }
            fillWindow();
        }
    }

    public void onAck(R receiver, int index, int kibPerSecond) {
        Target target = targets.get(receiver);
        if (target == null || !target.pushes.contains(index)) {
            return;
        }
        boolean wasOverdue = target.pushes.isOverdue();
        int targetInFlightCount = target.pushes.size();
        long latencyNanos = target.pushes.remove(index, clock.getAsLong());
        target.window.addSample(latencyNanos, targetInFlightCount);
        target.kibPerSecond = kibPerSecond;
        if (!wasOverdue) {
            // A slow receiver's latency measures its own link, and not the origin's.
            if (getWeight(target) == 1) {
                window.addSample(latencyNanos, inFlightCount);
            }
            inFlightCount--;
        }
        retries.clear(index);
        fillWindow();
    }

    /** The origin's store has lost a piece, so no ack will arrive for it. */
    public void onPieceLost(int index) {
        for (Target target : targets.values()) {
            boolean wasOverdue = target.pushes.isOverdue();
            if (target.pushes.remove(index, clock.getAsLong()) >= 0 && !wasOverdue) {
                inFlightCount--;
            }
        }
    }

    /** Many receivers miss a piece at the same time. One request is admitted, and the others fetch from that receiver. */
    public boolean tryAdmitRequest(int index) {
        long now = clock.getAsLong();
        Iterator<Long> oldestFirst = servedNanosByIndex.values().iterator();
        while (oldestFirst.hasNext() && now - oldestFirst.next() > SECOND) {
            oldestFirst.remove();
        }
        if (servedNanosByIndex.containsKey(index) || requestTokens < 1) {
            return false;
        }
        requestTokens--;
        servedNanosByIndex.put(index, now);
        return true;
    }

    /**
     * Pushes overdue pieces to other receivers, and returns whether any push is in flight.
     *
     * @param pauseNanos how long this JVM was paused since the last call
     */
    public boolean checkTimeouts(long pauseNanos) {
        long now = clock.getAsLong();
        maxKibPerSecond = 0;
        for (Target target : targets.values()) {
            target.pushes.extendDeadlines(pauseNanos, now);
            if (!target.pushes.isOverdue()) {
                maxKibPerSecond = Math.max(maxKibPerSecond, target.kibPerSecond);
            }
        }
        for (Target overdue :
                InFlightPieces.markOverdue(targets.values(), target -> target.pushes, now, window.getTimeoutNanos())) {
            inFlightCount -= overdue.pushes.size();
            scheduleRetries(overdue);
        }
        fillWindow();
        return inFlightCount > 0;
    }

    private void fillWindow() {
        advanceFrontier(frontier);
        while ((frontier < layout.pieceCount() || !retries.isEmpty()) && inFlightCount < window.size()) {
            boolean isRetry = !retries.isEmpty();
            int index = isRetry ? retries.nextSetBit(0) : frontier;
            Target target = chooseTarget(index);
            if (target == null) {
                break;
            }
            virtualTime = Math.max(virtualTime, target.nextVirtualTime);
            target.nextVirtualTime = virtualTime + 1 / getWeight(target);
            target.pushes.add(index, clock.getAsLong());
            inFlightCount++;
            requestTokens = Math.min(MAX_REQUEST_BURST, requestTokens + REQUESTS_PER_PUSH);
            retries.clear(index);
            listener.push(target.receiver, index, isRetry);
            if (!isRetry) {
                advanceFrontier(index + 1);
            }
        }
    }

    private void advanceFrontier(int minIndex) {
        int previous = frontier;
        frontier = Math.min(layout.pieceCount(), skipped.nextClearBit(minIndex));
        if (frontier == layout.pieceCount() && previous < frontier) {
            // The parts of pieces that a delta sends say nothing about the rate.
            long ackedCount = hasSkipped ? 0 : frontier - startIndex - inFlightCount;
            listener.onAllPushed(layout.wireSize() / layout.pieceCount() * ackedCount, clock.getAsLong() - startNanos);
        }
    }

    private @Nullable Target chooseTarget(int index) {
        Target best = null;
        for (Target target : targets.values()) {
            if (!target.pushes.isOverdue()
                    && target.pushes.size() < target.window.size()
                    && (best == null || target.nextVirtualTime < best.nextVirtualTime)
                    && !target.pushes.contains(index)) {
                best = target;
            }
        }
        return best;
    }

    /** A receiver at under half of the highest rate would relay as slowly, so it gets fewer pieces. */
    private double getWeight(Target target) {
        double ratio = target.kibPerSecond <= 0 || maxKibPerSecond == 0
                ? 1
                : Math.min(1, 2.0 * target.kibPerSecond / maxKibPerSecond);
        return Math.max(MIN_WEIGHT, ratio * ratio);
    }

    private void scheduleRetries(Target target) {
        target.pushes.indexes().stream().filter(index -> index < frontier).forEach(retries::set);
    }
}
