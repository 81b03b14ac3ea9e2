package io.piececast.runtime.plugin;

import io.piececast.runtime.metrics.MetricsRegistry;
import io.piececast.runtime.net.Networks;
import io.piececast.runtime.state.StateDirectory;
import io.piececast.spi.PluginContext;
import java.util.Optional;

/** What a manager offers to Piececast's own modules, in addition to the {@link PluginContext}. Thread-safe. */
public interface ManagerServices {
    /** Returns the services of the manager that supplied {@code context}. */
    static ManagerServices of(PluginContext context) {
        return ((DefaultPluginContext) context).getServices();
    }

    /** Returns the manager's one registry. It adds each factory's {@code counters()}, so report a count only one way. */
    MetricsRegistry metrics();

    /** Returns the manager's connections. They are closed after its feeds and factories, and before its transports. */
    Networks networks();

    /**
     * Returns the manager's state directory, which is opened on first use, or empty if none is configured.
     *
     * @throws io.piececast.ConfigException if it cannot be used
     */
    Optional<StateDirectory> stateDirectory();
}
