package io.piececast.spi;

/**
 * A block's key in one {@link BlockStore}.
 *
 * @param group blocks of a group are removed together
 * @param index from 0 within the group; blocks arrive in any order
 */
public record BlockId(long group, int index) {}
