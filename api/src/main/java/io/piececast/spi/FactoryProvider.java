package io.piececast.spi;

/**
 * The service type of {@link BroadcastFactory} plugins, selected by {@code piececast.factory}.
 *
 * <p>List in {@link #keys()} each of the {@link SafetyKeys} that the factory enforces. A manager that sets any other one
 * does not create the factory.
 */
public interface FactoryProvider extends Provider<BroadcastFactory> {}
