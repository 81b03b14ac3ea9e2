package io.piececast.runtime.plugin;

import io.piececast.FeedPin;
import io.piececast.FeedReader;
import io.piececast.FeedStatus;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A {@link FeedReader}'s subscription, which is active while it is reachable. Safe to call from any thread. */
public interface FeedReference {
    /** Implements {@link FeedReader#value()}. */
    Object value();

    /** Returns once {@code version} or a later one is in use, as {@link FeedReader#await} does. */
    void await(long version, @Nullable Duration timeout);

    /** Implements {@link FeedReader#pin()}. */
    FeedPin<?> pin();

    /** Implements {@link FeedReader#status()}. */
    FeedStatus status();

    /** Implements {@link FeedReader#close()}. */
    void close();
}
