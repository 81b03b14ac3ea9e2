package io.piececast.runtime.plugin;

import io.piececast.BroadcastManager;
import io.piececast.config.ConfigKey;
import io.piececast.spi.Locator;
import io.piececast.spi.PluginContext;
import java.util.List;
import java.util.function.Function;

/** The service through which {@code piececast-feed} supplies feeds. It is no extension point: feeds run on any factory. */
public interface FeedEngineProvider {
    /** Returns the keys that feeds read. Called whenever a manager is opened, so it must be cheap. */
    List<ConfigKey<?>> keys();

    /**
     * Creates the engine when a manager first uses a feed. The manager closes it before its plugins.
     *
     * @param tokenEncoder converts a feed's locator to its token
     */
    FeedEngine create(
            BroadcastManager manager,
            VersionBroadcasts broadcasts,
            PluginContext context,
            Function<Locator, String> tokenEncoder);
}
