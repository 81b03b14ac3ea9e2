package io.piececast.spi;

/** The service type of {@link Transport} plugins, selected by {@code piececast.transport}. */
public interface TransportProvider extends Provider<Transport> {}
