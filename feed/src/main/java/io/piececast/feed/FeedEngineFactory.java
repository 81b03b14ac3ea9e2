package io.piececast.feed;

import io.piececast.BroadcastManager;
import io.piececast.config.ConfigKey;
import io.piececast.feed.support.FeedKeys;
import io.piececast.runtime.plugin.FeedEngine;
import io.piececast.runtime.plugin.FeedEngineProvider;
import io.piececast.runtime.plugin.VersionBroadcasts;
import io.piececast.spi.Locator;
import io.piececast.spi.PluginContext;
import java.util.List;
import java.util.function.Function;

/** The service provider that creates a manager's feed engine. */
public final class FeedEngineFactory implements FeedEngineProvider {
    @Override
    public List<ConfigKey<?>> keys() {
        return FeedKeys.ALL;
    }

    @Override
    public FeedEngine create(
            BroadcastManager manager,
            VersionBroadcasts broadcasts,
            PluginContext context,
            Function<Locator, String> tokenEncoder) {
        return new DefaultFeedEngine(manager, broadcasts, context, tokenEncoder);
    }
}
