package io.piececast;

/**
 * The type that {@link BroadcastManager.Builder#plugin} accepts. Do not implement it directly: implement one of the
 * subtypes of {@code io.piececast.spi.Provider}.
 */
public interface PluginProvider {}
