package io.piececast.config;

import java.util.List;
import java.util.Optional;

/** Validated, typed settings. Immutable. Only Piececast implements this interface. */
public interface Config {
    /** Returns the key's value or its default, and throws {@code ConfigException} if it has neither. */
    <T> T get(ConfigKey<T> key);

    /**
     * Returns the key's value, or its default if that is a constant.
     *
     * @throws IllegalArgumentException if no provider declares {@code key}
     */
    <T> Optional<T> find(ConfigKey<T> key);

    /** Returns whether any source gave the key a value. */
    boolean isSet(ConfigKey<?> key);

    /** Returns where the key's value came from, such as a file and line, or {@code default}. */
    String source(ConfigKey<?> key);

    /** Returns the key's value, formatted for display. */
    <T> String text(ConfigKey<T> key);

    /** Returns every declared key. */
    List<ConfigKey<?>> keys();
}
