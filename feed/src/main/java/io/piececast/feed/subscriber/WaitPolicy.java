package io.piececast.feed.subscriber;

import io.piececast.FetchException;
import io.piececast.feed.protocol.VersionLoadFailure;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** When a wait for a version times out or fails. */
enum WaitPolicy {
    /** The timeout applies whenever no version is loading. */
    UNLESS_LOADING,
    /** The timeout applies while the publisher is disconnected and no version is loading. */
    WHILE_DISCONNECTED,
    /** The timeout applies to the whole wait. */
    ALWAYS;

    /** A running fetch has its own stall timeout. */
    long getRemainingNanos(Duration timeout, long waitedNanos, long disconnectedNanos, boolean isLoading) {
        long elapsedNanos = switch (this) {
            case UNLESS_LOADING -> isLoading ? 0 : waitedNanos;
            case WHILE_DISCONNECTED -> isLoading ? 0 : Math.min(waitedNanos, disconnectedNanos);
            case ALWAYS -> waitedNanos;
        };
        return Math.max(0, TimeUnit.NANOSECONDS.convert(timeout)) - elapsedNanos;
    }

    /** A failed fetch is retried if the publisher was lost with it, or if the caller gave its own timeout. */
    boolean failsOn(VersionLoadFailure failure, boolean isConnected) {
        return !(failure.cause() instanceof FetchException) || (isConnected && this != ALWAYS);
    }
}
