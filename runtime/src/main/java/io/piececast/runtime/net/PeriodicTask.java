package io.piececast.runtime.net;

import java.util.function.BooleanSupplier;

/**
 * Repeats a step for as long as it has work, so that an idle manager sets no timers. Guarded by its lock.
 *
 * <p>A short period grows to a hundredth of the time since {@link #start}, up to 50 ms: a wake-up costs more than the
 * step, and a delay matters less the longer the work takes.
 */
public final class PeriodicTask {
    private static final long MAX_GROWN_PERIOD_NANOS = 50 * Scheduler.MILLISECOND;

    private final ProtocolLock lock;
    private final BooleanSupplier step;
    private long periodNanos;
    private boolean scheduled;
    private long startNanos;
    private long deadlineNanos;
    private long pauseNanos;

    /** {@code step} returns whether to run again. */
    public PeriodicTask(ProtocolLock lock, long periodNanos, BooleanSupplier step) {
        this.lock = lock;
        this.periodNanos = periodNanos;
        this.step = step;
    }

    /** Does nothing if the next step is scheduled already. */
    public void start() {
        if (!scheduled) {
            startNanos = lock.now();
            scheduleStep();
        }
    }

    /** Applies from the next step on. */
    public void setPeriodNanos(long periodNanos) {
        this.periodNanos = periodNanos;
    }

    /** Returns how late the current step is. This JVM was paused for that long, which must not count against a peer. */
    public long getPauseNanos() {
        return pauseNanos;
    }

    private void runStep() {
        pauseNanos = Math.max(0, lock.now() - deadlineNanos);
        scheduled = false;
        if (step.getAsBoolean() && !scheduled) {
            scheduleStep();
        }
    }

    private void scheduleStep() {
        long now = lock.now();
        long delayNanos = Math.max(periodNanos, Math.min(MAX_GROWN_PERIOD_NANOS, (now - startNanos) / 100));
        scheduled = true;
        deadlineNanos = now + 2 * delayNanos;
        lock.schedule(delayNanos, this::runStep);
    }
}
