package io.piececast.runtime.config;

import io.piececast.ConfigException;
import io.piececast.config.Config;
import io.piececast.config.ConfigKey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The result of {@link ConfigParser}. Immutable. */
final class ParsedConfig implements Config {
    /** The entry that has the highest precedence for a key. A null {@code value} selects the default. */
    record Assignment(@Nullable Object value, ConfigEntry entry) {}

    private final Map<String, ConfigKey<?>> keysByName;
    private final Map<String, Assignment> assignmentsByName;

    ParsedConfig(Map<String, ConfigKey<?>> keysByName, Map<String, Assignment> assignmentsByName) {
        this.keysByName = keysByName;
        this.assignmentsByName = assignmentsByName;
    }

    @Override
    public <T> T get(ConfigKey<T> key) {
        return find(key).orElseThrow(() -> new ConfigException(key.name() + " must be set. " + key.doc()));
    }

    @Override
    @SuppressWarnings("unchecked") // Equal keys have the same parser, which produced the value.
    public <T> Optional<T> find(ConfigKey<T> key) {
        ConfigKey<?> declared = keysByName.get(key.name());
        if (declared == null || !declared.equals(key)) {
            throw new IllegalArgumentException(key.name() + " is not declared. List it in the provider's keys()");
        }
        Assignment assignment = assignmentsByName.get(key.name());
        return assignment == null || assignment.value() == null
                ? (Optional<T>) declared.getDefaultValue()
                : Optional.of((T) assignment.value());
    }

    @Override
    public boolean isSet(ConfigKey<?> key) {
        Assignment assignment = assignmentsByName.get(key.name());
        return assignment != null && assignment.value() != null;
    }

    @Override
    public String source(ConfigKey<?> key) {
        Assignment assignment = assignmentsByName.get(key.name());
        return assignment == null ? "default" : assignment.entry().source();
    }

    @Override
    public <T> String text(ConfigKey<T> key) {
        return find(key).map(key::format).orElse(key.defaultText());
    }

    @Override
    public List<ConfigKey<?>> keys() {
        return List.copyOf(keysByName.values());
    }
}
