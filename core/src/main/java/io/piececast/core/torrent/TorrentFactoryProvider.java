package io.piececast.core.torrent;

import io.piececast.config.ConfigKey;
import io.piececast.spi.BroadcastFactory;
import io.piececast.spi.FactoryProvider;
import io.piececast.spi.PluginContext;
import java.util.List;

/** The factory {@code torrent}: encrypted pieces, fetched from the origin and from other receivers. */
public final class TorrentFactoryProvider implements FactoryProvider {
    @Override
    public String name() {
        return "torrent";
    }

    @Override
    public List<ConfigKey<?>> keys() {
        return TorrentConfigKeys.ALL;
    }

    @Override
    public BroadcastFactory create(PluginContext context) {
        return new TorrentFactory(context);
    }
}
