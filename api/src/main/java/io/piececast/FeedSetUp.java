package io.piececast;

import java.io.Serializable;

/**
 * Converts each version of a feed to what its readers use, such as bytes to a native model.
 *
 * @param <T> what was published
 * @param <R> what readers get
 * @see FeedReader#withSetUp
 */
@FunctionalInterface
public interface FeedSetUp<T, R> extends Serializable {
    /**
     * Runs before readers see the version, on a library thread, or on a waiting caller that would block that thread. If
     * it throws, readers stay with the version that they have.
     *
     * @param value stays usable for as long as the result is in use
     * @return not null; if it is {@link AutoCloseable}, it is closed once, after its last user
     */
    R apply(T value) throws Exception;
}
