package io.piececast.spi;

/** The service type of {@link ValueFormat} plugins, selected by {@code piececast.format}. */
public interface FormatProvider extends Provider<ValueFormat> {}
