package io.piececast.transport.aeron;

import io.aeron.driver.MediaDriver;
import io.piececast.spi.TransportProvider;
import io.piececast.testkit.TransportContract;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Both ends share one stock media driver, as the JVMs of a host would. */
class ExternalDriverContractTest extends TransportContract {
    private static MediaDriver driver;

    @BeforeAll
    static void startDriver(@TempDir Path directory) {
        driver = StockDriver.launch(directory.resolve("driver"));
    }

    @AfterAll
    static void stopDriver() {
        driver.close();
    }

    @Override
    protected TransportProvider provider() {
        return new AeronTransportProvider();
    }

    @Override
    protected Properties settings() {
        Properties settings = new Properties();
        settings.setProperty("piececast.transport.aeron.driver", driver.aeronDirectoryName());
        return settings;
    }
}
