package io.piececast.spi;

/**
 * What a {@link BlockStore} holds, in bytes.
 *
 * @param memory memory in use
 * @param disk disk space in use
 * @param capacity the maximum of their sum
 */
public record StoreUsage(long memory, long disk, long capacity) {}
