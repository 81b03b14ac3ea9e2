package io.piececast.runtime.simulation;

import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;

/** The one clock and event queue of a run. Events at the same moment run in the order in which they were set. */
public final class EventQueue {
    private record Event(long dueNanos, long order, Runnable task) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return dueNanos != other.dueNanos
                    ? Long.compare(dueNanos, other.dueNanos)
                    : Long.compare(order, other.order);
        }
    }

    private final PriorityQueue<Event> queue = new PriorityQueue<>();
    private long now;
    private long order;
    private long fingerprint;

    public long now() {
        return now;
    }

    public void schedule(long delay, Runnable task) {
        queue.add(new Event(now + delay, order++, task));
    }

    /** Runs until {@code done}, or for at most {@code duration}. Returns whether it is done. */
    public boolean runUntil(BooleanSupplier done, long duration) {
        long end = now + duration;
        while (!done.getAsBoolean()) {
            if (queue.isEmpty() || queue.element().dueNanos() > end) {
                now = end;
                return false;
            }
            Event event = queue.remove();
            now = event.dueNanos();
            event.task().run();
        }
        return true;
    }

    public void runFor(long duration) {
        runUntil(() -> false, duration);
    }

    public boolean isIdle() {
        return queue.isEmpty();
    }

    /** Folds something that happened into the run's fingerprint. */
    public void record(long fact) {
        fingerprint = 1_000_003 * (31 * fingerprint + now) + fact;
    }

    public long fingerprint() {
        return fingerprint;
    }
}
