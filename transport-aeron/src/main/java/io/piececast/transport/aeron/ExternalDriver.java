package io.piececast.transport.aeron;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Path;
import java.time.Duration;

/** A media driver that runs by itself, with its own settings. */
final class ExternalDriver implements MediaDriverAdapter {
    private static final long DRIVER_TIMEOUT_MILLIS = 5_000;

    private final Path directory;
    private final SelectorIdleStrategy idleStrategy;

    ExternalDriver(Path directory, SelectorIdleStrategy idleStrategy) throws IOException {
        if (!CommonContext.isDriverActive(directory.toFile(), DRIVER_TIMEOUT_MILLIS, message -> {})) {
            throw new IOException("no media driver is running in " + directory + ". Start one there, or remove "
                    + AeronTransportProvider.DRIVER + " to use an embedded driver");
        }
        this.directory = directory;
        this.idleStrategy = idleStrategy;
    }

    @Override
    public void configure(Aeron.Context client) {
        client.aeronDirectoryName(directory.toString()).driverTimeoutMs(DRIVER_TIMEOUT_MILLIS);
    }

    @Override
    public int batchSize(int datagramSize) {
        return datagramSize;
    }

    @Override
    public Duration releaseDelay() {
        return Duration.ofSeconds(2);
    }

    /** A stock driver does not distinguish a closed port from an unresponsive one. */
    @Override
    public IOException newNoResponseException(String message) {
        return new ConnectException(message);
    }

    @Override
    public void await() throws IOException {
        idleStrategy.awaitNextPoll();
    }
}
