package io.piececast.feed.state;

import java.time.Duration;
import java.util.UUID;

/**
 * A version in the state directory.
 *
 * @param publishedAtMillis on this host's wall clock
 * @param format the name of the value's {@code FeedFormat}, or empty
 */
public record StoredVersion(long version, long publishedAtMillis, String format, UUID contentId) {
    /** Returns 0 if the clock was set back. */
    public long getAgeNanos() {
        return Duration.ofMillis(Math.max(0, System.currentTimeMillis() - publishedAtMillis))
                .toNanos();
    }
}
