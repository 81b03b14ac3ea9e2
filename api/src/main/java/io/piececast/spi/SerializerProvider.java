package io.piececast.spi;

/** The service type of {@link Serializer} plugins, selected by {@code piececast.serializer}. */
public interface SerializerProvider extends Provider<Serializer> {}
