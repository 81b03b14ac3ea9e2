package io.piececast;

/**
 * Marks a set of changes that {@link Feed#publishChange} can apply, such as entries to put in a table and keys to remove.
 * The value's {@link io.piececast.spi.FeedFormat} defines the type.
 *
 * @param <T> the type of the value that it changes
 */
public interface FeedChange<T> {}
