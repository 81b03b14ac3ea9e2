package io.piececast.spi;

/** The service type of {@link BlockStore} plugins, selected by {@code piececast.store}. */
public interface StoreProvider extends Provider<BlockStore> {}
