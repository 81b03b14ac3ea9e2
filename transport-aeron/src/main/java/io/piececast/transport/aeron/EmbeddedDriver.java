package io.piececast.transport.aeron;

import io.aeron.Aeron;
import io.aeron.driver.Configuration;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.piececast.config.Config;
import java.io.File;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.agrona.IoUtil;
import org.agrona.concurrent.status.CountersReader;

/** A media driver with no thread of its own, in a private directory. */
final class EmbeddedDriver implements MediaDriverAdapter {
    private static final Duration PEER_TIMEOUT = Duration.ofSeconds(60);

    /** Client and driver share a thread, so a pause of any length says nothing about either. */
    private static final Duration NO_TIMEOUT = Duration.ofDays(3650);

    private static final Duration NAK_DELAY = Duration.ofNanos(1_000);

    /** Longer than a full queue delays a retransmission, which would otherwise be requested repeatedly. */
    private static final Duration NAK_RETRY = Duration.ofMillis(80);

    private static final int COUNTERS_PER_PEER = 16;
    private static final int BYTES_PER_COUNTER_BYTE =
            1 + CountersReader.METADATA_LENGTH / CountersReader.COUNTER_LENGTH;
    private static final long FIXED_BUFFER_BYTES = 8 << 20;
    private static final int MAX_SEGMENTS = 64;
    private static final List<String> LOG_DIRECTORIES = List.of("publications", "images");

    private final SelectorIdleStrategy idleStrategy;
    private final File privateDirectory;
    private final File directory;
    private final MediaDriver driver;
    private final Set<Long> refusedTags = new HashSet<>();
    private int readCount;

    EmbeddedDriver(Config config, int datagramSize, SelectorIdleStrategy idleStrategy) throws IOException {
        this.idleStrategy = idleStrategy;
        Path parent = config.find(AeronTransportProvider.DIR).orElse(Path.of(System.getProperty("java.io.tmpdir")));
        try {
            // The driver recreates its directory world-readable, so it goes inside an owner-only one.
            privateDirectory = Files.createTempDirectory(Files.createDirectories(parent), "piececast-aeron-")
                    .toFile();
        } catch (IOException e) {
            throw new IOException(
                    "cannot write in " + parent + " (" + e + "). Choose another " + AeronTransportProvider.DIR, e);
        }
        directory = new File(privateDirectory, "driver");
        try {
            MediaDriver.Context context = createContext(config, datagramSize);
            requireSpace(parent, context);
            driver = MediaDriver.launch(context);
        } catch (IOException | RuntimeException | Error e) {
            IoUtil.delete(privateDirectory, true);
            throw e;
        }
        privateDirectory.deleteOnExit();
        directory.deleteOnExit();
        LOG_DIRECTORIES.forEach(name -> new File(directory, name).deleteOnExit());
    }

    /** The driver checks the free space before it maps a log, but not before it maps its own files. */
    private static void requireSpace(Path parent, MediaDriver.Context context) throws IOException {
        long requiredBytes = FIXED_BUFFER_BYTES + (long) context.counterValuesBufferLength() * BYTES_PER_COUNTER_BYTE;
        if (Files.getFileStore(parent).getUsableSpace() < requiredBytes) {
            throw new IOException(parent + " has less than " + (requiredBytes >> 20) + " MiB free. Choose another "
                    + AeronTransportProvider.DIR);
        }
    }

    private MediaDriver.Context createContext(Config config, int datagramSize) {
        int maxPeers = config.get(AeronTransportProvider.MAX_PEERS);
        int receiveBuffer = config.get(AeronTransportProvider.RECEIVE_BUFFER).intValue();
        return new MediaDriver.Context()
                .aeronDirectoryName(directory.toString())
                .threadingMode(ThreadingMode.INVOKER)
                .asyncTaskExecutorThreads(0)
                .errorHandler(AeronClient::log)
                .lowStorageWarningThreshold(0)
                .streamSessionLimit(2 * maxPeers)
                .counterValuesBufferLength(Math.max(
                        Configuration.COUNTERS_VALUES_BUFFER_LENGTH_MIN,
                        maxPeers * COUNTERS_PER_PEER * CountersReader.COUNTER_LENGTH))
                .reResolutionCheckIntervalNs(0)
                .timerIntervalNs(Duration.ofMillis(250).toNanos())
                .imageLivenessTimeoutNs(PEER_TIMEOUT.toNanos())
                .publicationConnectionTimeoutNs(PEER_TIMEOUT.toNanos())
                .clientLivenessTimeoutNs(NO_TIMEOUT.toNanos())
                .publicationUnblockTimeoutNs(2 * NO_TIMEOUT.toNanos())
                .nakUnicastDelayNs(NAK_DELAY.toNanos())
                .nakUnicastRetryDelayRatio(NAK_RETRY.dividedBy(NAK_DELAY))
                .socketSndbufLength(SendSocket.BUFFER_SIZE)
                .sendChannelEndpointSupplier((channel, status, context) ->
                        new SendSocket(channel, status, context, datagramSize, idleStrategy, refusedTags))
                .receiveChannelEndpointSupplier((channel, dispatcher, status, context) -> new ReceiveSocket(
                        channel, dispatcher, status, context, receiveBuffer, idleStrategy, () -> readCount++))
                .congestControlSupplier(
                        (id, channel, stream, session, term, mtu, control, source, clock, context, counters) ->
                                new CongestionWindow(term / 2, idleStrategy::recordActivity));
    }

    @Override
    public void configure(Aeron.Context client) {
        client.aeronDirectoryName(directory.toString())
                .driverAgentInvoker(driver.sharedAgentInvoker())
                .driverTimeoutMs(NO_TIMEOUT.toMillis());
    }

    @Override
    public int batchSize(int datagramSize) {
        return datagramSize * Math.min(MAX_SEGMENTS, Configuration.MAX_UDP_PAYLOAD_LENGTH / datagramSize);
    }

    @Override
    public Duration releaseDelay() {
        return Duration.ZERO;
    }

    @Override
    public void await() throws IOException {
        idleStrategy.awaitSockets();
    }

    @Override
    public int doWork() {
        readCount = 0;
        return driver.sharedAgentInvoker().invoke() + readCount;
    }

    @Override
    public IOException newNoResponseException(String message) {
        return new SocketTimeoutException(message);
    }

    @Override
    public boolean isRunning() {
        return driver.sharedAgentInvoker().isRunning();
    }

    @Override
    public boolean isRefused(long tag) {
        return !refusedTags.isEmpty() && refusedTags.contains(tag);
    }

    /** Unlinks the mapped files, so that their space is freed even if the JVM is killed. */
    @Override
    public void onConnected() {
        new File(directory, "cnc.dat").delete();
        new File(directory, "loss-report.dat").delete();
    }

    @Override
    public void onMapped(long registrationId) {
        LOG_DIRECTORIES.forEach(name -> new File(directory, name + "/" + registrationId + ".logbuffer").delete());
    }

    @Override
    public void close() {
        try {
            driver.close();
        } finally {
            IoUtil.delete(privateDirectory, true);
        }
    }
}
