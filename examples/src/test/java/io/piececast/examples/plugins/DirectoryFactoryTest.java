package io.piececast.examples.plugins;

import io.piececast.spi.FactoryProvider;
import io.piececast.testkit.BroadcastFactoryContract;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.io.TempDir;

class DirectoryFactoryTest extends BroadcastFactoryContract {
    @TempDir
    Path shared;

    @Override
    protected FactoryProvider provider() {
        return new DirectoryFactoryProvider();
    }

    @Override
    protected Properties settings() {
        Properties settings = new Properties();
        settings.setProperty("piececast.factory.directory.path", shared.toString());
        return settings;
    }
}
