package io.piececast.transport.aeron;

import io.aeron.Aeron;
import io.aeron.ErrorCode;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.driver.media.NetworkUtil;
import io.aeron.exceptions.AeronEvent;
import io.aeron.exceptions.AeronException;
import io.aeron.exceptions.RegistrationException;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.protocol.DataHeaderFlyweight;
import io.piececast.config.Config;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.NoOpLock;

/**
 * An Aeron client and its driver. Users of its publications and images must hold its monitor, since any call here may
 * unmap them. No handler runs under that monitor.
 */
final class AeronClient implements AutoCloseable {
    static final System.Logger LOG = System.getLogger(AeronClient.class.getPackageName());

    /** A log has three terms, and half a term can be in flight. */
    static final int TERM_SIZE = 512 << 10;

    static final String DIRECTORY_FULL_MESSAGE =
            "The media driver's directory is full. Free some space, or choose another " + AeronTransportProvider.DIR;

    private final int datagramSize;
    private final MediaDriverAdapter driver;
    private final Aeron aeron;

    AeronClient(Config config, SelectorIdleStrategy idleStrategy) throws IOException {
        datagramSize = config.get(AeronTransportProvider.DATAGRAM_SIZE).intValue() & -FrameDescriptor.FRAME_ALIGNMENT;
        Optional<Path> external = config.find(AeronTransportProvider.DRIVER);
        driver = callAeron(() -> external.isPresent()
                ? new ExternalDriver(external.get(), idleStrategy)
                : new EmbeddedDriver(config, datagramSize, idleStrategy));
        Aeron.Context context = new Aeron.Context()
                .clientName("piececast")
                .useConductorAgentInvoker(true)
                .clientLock(NoOpLock.INSTANCE)
                // The default handler exits the JVM.
                .errorHandler(AeronClient::log);
        driver.configure(context);
        try {
            aeron = callAeron(() -> Aeron.connect(context));
        } catch (IOException | Error e) {
            driver.close();
            throw e;
        }
        driver.onConnected();
    }

    static void log(Throwable error) {
        boolean isRoutine = error instanceof AeronEvent
                || (error instanceof AeronException e && e.category() == AeronException.Category.WARN);
        LOG.log(isRoutine ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING, "Aeron reports an error", error);
    }

    /** Returns the most bytes of a frame that go into one fragment. */
    int fragmentSize() {
        return datagramSize - DataHeaderFlyweight.HEADER_LENGTH;
    }

    Duration releaseDelay() {
        return driver.releaseDelay();
    }

    /** Runs the driver and the client's conductor once, and returns a positive number if there may be more to do. */
    synchronized int doWork() throws IOException {
        // An AgentInvoker that finds its thread interrupted stops permanently, and does not close its agent.
        Thread.interrupted();
        AgentInvoker conductor = aeron.conductorAgentInvoker();
        int workCount = driver.doWork() + conductor.invoke();
        if (aeron.isClosed() || !conductor.isRunning() || !driver.isRunning()) {
            throw new IOException(
                    "The media driver or its client stopped, or the driver timed the client out after a pause");
        }
        return workCount;
    }

    IOException newNoResponseException(String message) {
        return driver.newNoResponseException(message);
    }

    void await() throws IOException {
        driver.await();
    }

    synchronized Subscription subscribe(InetSocketAddress address, int streamId, Consumer<Image> onImage)
            throws IOException {
        return callAeron(() -> aeron.addSubscription(
                buildChannelUri(address) + "|rejoin=false",
                streamId,
                image -> {
                    driver.onMapped(image.correlationId());
                    onImage.accept(image);
                },
                null));
    }

    /** Returns a tag for a publication, which gives it a socket of its own. */
    synchronized long newTag() throws IOException {
        return callAeron(aeron::nextCorrelationId);
    }

    synchronized ExclusivePublication publish(InetSocketAddress address, int streamId, long tag) throws IOException {
        String channel = buildChannelUri(address) + "|tags=" + tag + "|term-length=" + TERM_SIZE + "|mtu="
                + driver.batchSize(datagramSize);
        ExclusivePublication publication = callAeron(() -> aeron.addExclusivePublication(channel, streamId));
        driver.onMapped(publication.registrationId());
        return publication;
    }

    synchronized boolean isRefused(long tag) {
        return driver.isRefused(tag);
    }

    @Override
    public synchronized void close() {
        try {
            CloseHelper.close(AeronClient::log, aeron);
        } finally {
            CloseHelper.close(AeronClient::log, driver);
        }
    }

    /** Reads Aeron's {@code host:port}, whose host is a literal. */
    static InetSocketAddress parseEndpoint(String endpoint) throws UnknownHostException {
        int colon = endpoint.lastIndexOf(':');
        return new InetSocketAddress(
                InetAddress.getByName(endpoint.substring(0, colon)), Integer.parseInt(endpoint.substring(colon + 1)));
    }

    private static String buildChannelUri(InetSocketAddress address) throws IOException {
        if (address.isUnresolved() || address.getAddress().isMulticastAddress()) {
            throw new IOException(address + " is not the resolved address of one host");
        }
        // A sparse log passes the driver's free-space check, and causes SIGBUS later if the disk fills.
        return "aeron:udp?sparse=false|endpoint="
                + NetworkUtil.formatAddressAndPort(address.getAddress(), address.getPort());
    }

    /** Aeron throws unchecked exceptions, and shuts down if it finds its caller interrupted. */
    private static <T> T callAeron(Callable<T> call) throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            return call.call();
        } catch (Exception e) {
            if (e instanceof RegistrationException registration
                    && registration.errorCode() == ErrorCode.STORAGE_SPACE) {
                throw new IOException(DIRECTORY_FULL_MESSAGE, e);
            }
            throw e instanceof IOException checked ? checked : new IOException(e.getMessage(), e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
