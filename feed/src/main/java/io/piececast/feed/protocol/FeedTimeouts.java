package io.piececast.feed.protocol;

import com.google.common.collect.Comparators;
import java.time.Duration;

/**
 * The intervals of the feed protocol. Timeouts are counted in heartbeats and not by the clock, so that a pause of this JVM
 * does not expire a peer.
 *
 * @param stallTimeout {@code piececast.fetch.stall.timeout}
 */
public record FeedTimeouts(Duration stallTimeout) {
    private static final Duration MAX_HEARTBEAT_INTERVAL = Duration.ofSeconds(1);
    private static final int MIN_HEARTBEATS_PER_STALL = 5;
    private static final Duration MAX_PUBLISHER_TIMEOUT = Duration.ofSeconds(10);

    /** Allows for subscribers with other settings, which report at least every {@link #MAX_HEARTBEAT_INTERVAL}. */
    private static final Duration MIN_SUBSCRIBER_TIMEOUT = Duration.ofSeconds(5);

    public Duration getHeartbeatInterval() {
        return Comparators.min(MAX_HEARTBEAT_INTERVAL, stallTimeout.dividedBy(MIN_HEARTBEATS_PER_STALL));
    }

    public long toHeartbeatCount(Duration timeout) {
        return timeout.dividedBy(getHeartbeatInterval());
    }

    /** Returns how long a subscriber waits for a message from the publisher. */
    Duration getPublisherTimeout() {
        return Comparators.min(MAX_PUBLISHER_TIMEOUT, stallTimeout);
    }

    /** Returns how long the publisher waits for a report. */
    Duration getSubscriberTimeout() {
        return Comparators.max(MIN_SUBSCRIBER_TIMEOUT, stallTimeout);
    }
}
