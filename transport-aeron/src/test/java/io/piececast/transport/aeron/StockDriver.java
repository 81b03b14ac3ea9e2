package io.piececast.transport.aeron;

import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import java.nio.file.Path;

/** Aeron's own media driver, on one thread and otherwise with default settings. */
final class StockDriver {
    private StockDriver() {}

    static MediaDriver launch(Path directory) {
        return launch(directory, new MediaDriver.Context());
    }

    static MediaDriver launch(Path directory, MediaDriver.Context context) {
        return MediaDriver.launch(context.aeronDirectoryName(directory.toString())
                .threadingMode(ThreadingMode.SHARED)
                .dirDeleteOnShutdown(true));
    }
}
