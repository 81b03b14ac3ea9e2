package io.piececast;

/**
 * Holds one version of a feed, with its files and the result of its set-up, until it is closed. Safe to use from any
 * thread.
 *
 * @param <T> the value's type
 */
public interface FeedPin<T> extends AutoCloseable {
    /**
     * Returns the pinned value. Do not use it after {@link #close}.
     *
     * @throws IllegalStateException if this pin is closed
     */
    T value();

    /** Returns the pinned version's number. */
    long version();

    /** Releases the version. Idempotent. */
    @Override
    void close();
}
