package io.piececast.core.contracts;

import io.piececast.core.torrent.TorrentFactoryProvider;
import io.piececast.spi.FactoryProvider;
import io.piececast.testkit.BroadcastFactoryContract;
import java.util.Properties;

class TorrentFactoryContractTest extends BroadcastFactoryContract {
    @Override
    protected FactoryProvider provider() {
        return new TorrentFactoryProvider();
    }

    /** A blocking release must not return before a slow receiver has responded. */
    @Override
    protected Properties settings() {
        Properties settings = new Properties();
        settings.setProperty("piececast.release.timeout", "30s");
        return settings;
    }
}
