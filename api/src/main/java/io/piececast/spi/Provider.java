package io.piececast.spi;

import io.piececast.PluginProvider;
import io.piececast.config.ConfigKey;
import java.util.List;

/**
 * Names a plugin and creates it. Implement one of the six subtypes with a public no-argument constructor, and list the
 * class in {@code META-INF/services} under that subtype's name.
 *
 * <p>Every provider on the class path is instantiated, selected or not, so a provider starts no thread and loads no
 * native code before {@link #create}.
 *
 * @param <T> the SPI that it provides
 */
public interface Provider<T> extends PluginProvider {
    /** Returns the name that selects this plugin: 1 to 32 lower-case letters, digits and dashes. */
    String name();

    /** Returns the keys that this plugin reads. A key that no provider declares is rejected as unknown. */
    default List<ConfigKey<?>> keys() {
        return List.of();
    }

    /**
     * Creates the plugin, at most once for each manager. If it is {@link AutoCloseable}, the manager closes it.
     *
     * @throws io.piececast.ConfigException if it cannot run here; the provider first closes whatever it has opened
     */
    T create(PluginContext context);
}
