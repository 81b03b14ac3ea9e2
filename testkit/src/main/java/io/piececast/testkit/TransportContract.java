package io.piececast.testkit;

import static io.piececast.testkit.ContractSupport.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.piececast.spi.BlockLease;
import io.piececast.spi.Connection;
import io.piececast.spi.Connection.SendResult;
import io.piececast.spi.Transport;
import io.piececast.spi.TransportProvider;
import io.piececast.testkit.TransportFixture.ConnectedPair;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * The contract of {@link Transport}. Extend it and implement {@link #provider()}.
 *
 * <p>Each test creates two transports, as two managers would, and connects them on the loopback address. Every test also
 * checks the order and the threads of the handlers' callbacks, and that closing leaves no lease and no thread.
 */
public abstract class TransportContract extends PluginContract<TransportProvider> {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final int PIECE_BYTES = 64 << 10;
    private static final int MAX_QUEUED_PIECES = 4096;

    private @Nullable TransportFixture fixture;

    /** Returns the maximum time that a test waits for an expected event. */
    protected Duration timeout() {
        return Duration.ofSeconds(20);
    }

    @AfterEach
    protected final void closeAndCheckForLeaks() {
        if (fixture != null) {
            fixture.closeAndVerify();
        }
    }

    @Test
    public void framesOfEveryLayoutArriveIntactAndInOrderInBothDirections() throws IOException {
        ConnectedPair pair = getFixture().connectPair();
        Random random = new Random(1);
        List<byte[]> frames = new ArrayList<>();
        for (int size = 1; size <= 1 << 21; size *= 2) {
            frames.add(randomBytes(random.nextLong(), size));
            frames.add(randomBytes(random.nextLong(), size + 1));
            frames.add(randomBytes(random.nextLong(), 1 + random.nextInt(size)));
        }
        Collections.shuffle(frames, random);
        for (byte[] frame : frames) {
            for (RecordingHandler endpoint : List.of(pair.client(), pair.server())) {
                int headLength = random.nextInt(4) == 0 ? frame.length : 1 + random.nextInt(frame.length);
                ByteBuffer head = wrapInLargerBuffer(Arrays.copyOf(frame, headLength), random.nextBoolean());
                ByteBuffer body =
                        wrapInLargerBuffer(Arrays.copyOfRange(frame, headLength, frame.length), random.nextBoolean());
                endpoint.send(
                        head,
                        body.hasRemaining() || random.nextBoolean()
                                ? getFixture().createLease(body)
                                : null);
            }
        }
        pair.server().assertFramesReceived(frames);
        pair.client().assertFramesReceived(frames);
    }

    @Test
    public void anIdleConnectionAcceptsTheLargestFrame() throws IOException {
        ConnectedPair pair = getFixture().connectPair();
        byte[] frame = randomBytes(2, Connection.MAX_FRAME_SIZE);
        BlockLease body = getFixture().createLease(ByteBuffer.wrap(frame.clone(), 1, frame.length - 1));
        assertThat(pair.client().offer(ByteBuffer.wrap(frame, 0, 1), body)).isEqualTo(SendResult.SENT);
        pair.server().assertFramesReceived(List.of(frame));
    }

    @Test
    public void aLeaseIsClosedOnceItIsWritten() throws IOException {
        ConnectedPair pair = getFixture().connectPair();
        pair.client().send(ByteBuffer.allocate(1), getFixture().createLease(ByteBuffer.allocateDirect(PIECE_BYTES)));
        pair.server().assertFramesReceived(List.of(new byte[1 + PIECE_BYTES]));
        getFixture().waitUntil("the lease to be closed", () -> getFixture().getOpenLeaseCount() == 0);
    }

    @Test
    public void handlersMaySendFromTheirCallbacks() throws IOException {
        RecordingHandler server = getFixture().createHandler();
        RecordingHandler client = getFixture().createHandler();
        server.setOpenAction(() -> server.offer(ByteBuffer.wrap(new byte[] {1}), null));
        client.setOpenAction(() -> client.offer(ByteBuffer.wrap(new byte[] {2}), null));
        server.setFrameAction(
                () -> server.offer(ByteBuffer.allocate(1), getFixture().createLease(ByteBuffer.allocate(2))));
        getFixture().connectHandlers(client, server);
        server.assertFramesReceived(List.of(new byte[] {2}));
        client.assertFramesReceived(List.of(new byte[] {1}, new byte[3]));
    }

    @Test
    public void bothEndsReportTheirAddresses() throws IOException {
        RecordingHandler server = getFixture().createHandler();
        RecordingHandler client = getFixture().createHandler();
        InetSocketAddress bound = getFixture().connectHandlers(client, server);
        assertThat(bound.getAddress()).isEqualTo(ANY_PORT.getAddress());
        assertThat(bound.getPort()).isPositive();
        assertThat(client.awaitOpen().remoteAddress()).isEqualTo(bound);
        assertThat(client.awaitOpen().localAddress().getAddress()).isEqualTo(ANY_PORT.getAddress());
        assertThat(server.awaitOpen().localAddress()).isEqualTo(bound);
        assertThat(server.awaitOpen().remoteAddress().getAddress()).isEqualTo(ANY_PORT.getAddress());
    }

    @Test
    public void eachListenerHasItsOwnHandlers() throws IOException {
        RecordingHandler first = getFixture().createHandler();
        RecordingHandler second = getFixture().createHandler();
        InetSocketAddress firstAddress = getFixture().server().listen(ANY_PORT, () -> first);
        InetSocketAddress secondAddress = getFixture().server().listen(ANY_PORT, () -> second);
        getFixture().connect(secondAddress).send(new byte[] {2});
        getFixture().connect(firstAddress).send(new byte[] {1});
        first.assertFramesReceived(List.of(new byte[] {1}));
        second.assertFramesReceived(List.of(new byte[] {2}));
    }

    @Test
    public void aBoundAddressIsRejectedUntilItsTransportCloses() throws IOException {
        InetSocketAddress boundAddress = getFixture().server().listen(ANY_PORT, getFixture()::createHandler);
        assertThatIOException()
                .isThrownBy(() -> getFixture().client().listen(boundAddress, getFixture()::createHandler));
        getFixture().close(getFixture().server());
        assertThat(getFixture().client().listen(boundAddress, getFixture()::createHandler))
                .isEqualTo(boundAddress);
    }

    @Test
    public void aHandlerMayListenAndConnect() throws IOException {
        RecordingHandler client = getFixture().createHandler();
        RecordingHandler initiator = getFixture().createHandler();
        RecordingHandler acceptor = getFixture().createHandler();
        Transport transport = getFixture().client();
        client.setOpenAction(() -> {
            InetAddress localHost = client.awaitOpen().localAddress().getAddress();
            try {
                getFixture().connect(transport.listen(new InetSocketAddress(localHost, 0), () -> acceptor), initiator);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        getFixture().connectHandlers(client, getFixture().createHandler());
        initiator.send(new byte[] {1});
        acceptor.assertFramesReceived(List.of(new byte[] {1}));
    }

    @Test
    public void connectingToAClosedPortFails() throws IOException {
        InetSocketAddress closedAddress = getFixture().server().listen(ANY_PORT, getFixture()::createHandler);
        getFixture().close(getFixture().server());
        RecordingHandler client = getFixture().connect(closedAddress);
        assertThat(client.awaitClose()).isInstanceOf(ConnectException.class);
        assertThat(client.wasOpened()).isFalse();
    }

    @Test
    public void aSlowReceiverCausesBackPressureAndLosesNoFrame() throws IOException {
        ConnectedPair pair = getFixture().connectPair();
        CountDownLatch resume = getFixture().blockOnFrame(pair.server());
        int acceptedCount = fillSendQueue(pair.client());
        resume.countDown();
        pair.client().awaitWritable();
        pair.client().send(new byte[] {1});
        List<byte[]> frames = new ArrayList<>(Collections.nCopies(acceptedCount, new byte[1 + PIECE_BYTES]));
        frames.add(new byte[] {1});
        pair.server().assertFramesReceived(frames);
    }

    @Test
    public void noCallWaitsForABusyHandler() throws Exception {
        ConnectedPair pair = getFixture().connectPair();
        CountDownLatch resume = getFixture().blockOnFrame(pair.client());
        pair.server().send(new byte[] {1});
        pair.client().assertFramesReceived(List.of(new byte[] {1}));
        Connection connection = pair.client().awaitOpen();
        ContractSupport.runConcurrently(1, timeout(), _ -> {
            getFixture().connect(getFixture().client().listen(ANY_PORT, getFixture()::createHandler));
            assertThat(pair.client().offer(ByteBuffer.allocate(1), null)).isEqualTo(SendResult.SENT);
            connection.close();
        });
        resume.countDown();
    }

    @Test
    public void eachSendingThreadKeepsItsOrder() throws Exception {
        ConnectedPair pair = getFixture().connectPair();
        int threadCount = 4;
        int framesPerThread = 2000;
        ContractSupport.runConcurrently(threadCount, timeout(), thread -> {
            for (int i = 0; i < framesPerThread; i++) {
                pair.client()
                        .send(ByteBuffer.allocate(500).putInt(thread).putInt(i).array());
            }
        });
        int[] nextSequenceNumbers = new int[threadCount];
        for (byte[] frame : pair.server().awaitFrames(threadCount * framesPerThread)) {
            ByteBuffer fields = ByteBuffer.wrap(frame);
            int expected = nextSequenceNumbers[fields.getInt()]++;
            assertThat(fields.getInt()).isEqualTo(expected);
        }
    }

    @Test
    public void connectionsToOneListenerAreIndependent() throws IOException {
        InetSocketAddress address = getFixture().server().listen(ANY_PORT, () -> {
            RecordingHandler echo = getFixture().createHandler();
            echo.setFrameAction(
                    () -> echo.offer(ByteBuffer.wrap(echo.awaitFrames(1).get(0)), null));
            return echo;
        });
        List<RecordingHandler> clients = new ArrayList<>();
        // In batches, since on a busy machine 32 handshakes at once can exceed a transport's own connect timeout.
        while (clients.size() < 32) {
            List<RecordingHandler> batch = Stream.generate(() -> getFixture().connect(address))
                    .limit(8)
                    .toList();
            batch.forEach(RecordingHandler::awaitOpen);
            clients.addAll(batch);
        }
        for (int i = 0; i < clients.size(); i++) {
            clients.get(i).send(randomBytes(i, PIECE_BYTES));
        }
        for (int i = 0; i < clients.size(); i++) {
            clients.get(i).assertFramesReceived(List.of(randomBytes(i, PIECE_BYTES)));
        }
    }

    @Test
    public void closingDeliversQueuedFramesAndNotifiesBothEnds() throws IOException {
        for (boolean clientCloses : List.of(true, false)) {
            ConnectedPair pair = getFixture().connectPair();
            RecordingHandler closer = clientCloses ? pair.client() : pair.server();
            RecordingHandler other = clientCloses ? pair.server() : pair.client();
            List<byte[]> frames = List.of(new byte[] {1}, randomBytes(3, 4 * PIECE_BYTES), new byte[] {2});
            frames.forEach(closer::send);
            closer.close();
            closer.close();
            assertThat(other.awaitClose()).isNull();
            assertThat(closer.awaitClose()).isNull();
            other.assertFramesReceived(frames);
            assertThat(offerPiece(closer)).isEqualTo(SendResult.CLOSED);
            assertThat(offerPiece(other)).isEqualTo(SendResult.CLOSED);
        }
    }

    @Test
    public void aHandlerMayReplyAndClose() throws IOException {
        ConnectedPair pair = getFixture().connectPair();
        pair.server().setFrameAction(() -> {
            pair.server().offer(ByteBuffer.wrap(new byte[] {2}), null);
            pair.server().close();
        });
        pair.client().send(new byte[] {1});
        assertThat(pair.client().awaitClose()).isNull();
        assertThat(pair.server().awaitClose()).isNull();
        pair.client().assertFramesReceived(List.of(new byte[] {2}));
    }

    @Test
    public void theFrameLimitIsQueriedBeforeEachFrame() throws IOException {
        RecordingHandler server = getFixture().createHandler();
        RecordingHandler client = getFixture().createHandler();
        Iterator<Integer> laterLimits = List.of(PIECE_BYTES, 8).iterator();
        server.setMaxFrameSize(8);
        server.setFrameAction(() -> server.setMaxFrameSize(laterLimits.next()));
        getFixture().connectHandlers(client, server);
        client.send(new byte[8]);
        client.send(new byte[PIECE_BYTES]);
        try {
            client.send(new byte[9]);
        } finally {
            // A transport that rejected the second frame may have closed already, and that is the failure to report.
            server.awaitFrames(2);
        }
        assertThat(server.awaitClose()).isNotNull();
        server.assertFramesReceived(List.of(new byte[8], new byte[PIECE_BYTES]));
        client.awaitClose();
    }

    @Test
    public void aHandlerThatThrowsEndsOnlyItsOwnConnection() throws IOException {
        RuntimeException failure = new IllegalStateException("thrown by the test");
        Runnable failing = () -> {
            throw failure;
        };
        ConnectedPair healthy = getFixture().connectPair();
        for (boolean onOpen : List.of(true, false)) {
            RecordingHandler server = getFixture().createHandler();
            RecordingHandler client = getFixture().createHandler();
            server.setOpenAction(onOpen ? failing : () -> {});
            server.setFrameAction(failing);
            server.setCloseAction(failing);
            client.setOpenAction(() -> client.offer(ByteBuffer.allocate(1), null));
            getFixture().connectHandlers(client, server);
            assertThat(server.awaitClose()).isSameAs(failure);
            client.awaitClose();
        }
        healthy.client().send(new byte[] {1});
        healthy.server().assertFramesReceived(List.of(new byte[] {1}));
    }

    @Test
    public void closingATransportDeliversQueuedFramesAndNotifiesItsPeers() throws IOException {
        ConnectedPair pair = getFixture().connectPair();
        pair.client().send(new byte[PIECE_BYTES]);
        getFixture().close(getFixture().client());
        assertTrue(pair.client().isClosed(), "onClose before close() returns");
        assertThat(pair.server().awaitClose()).isNull();
        pair.server().assertFramesReceived(List.of(new byte[PIECE_BYTES]));
    }

    @Test
    public void closingATransportReleasesUndeliverableFrames() throws IOException {
        ConnectedPair pair = getFixture().connectPair();
        getFixture().blockOnFrame(pair.server());
        fillSendQueue(pair.client());
        getFixture().close(getFixture().client());
        assertThat(getFixture().getOpenLeaseCount()).as("leases left open").isZero();
        assertTrue(pair.client().isClosed(), "onClose before close() returns");
    }

    private TransportFixture getFixture() {
        if (fixture == null) {
            fixture = new TransportFixture(provider(), settings(), timeout());
        }
        return fixture;
    }

    /** Offers pieces until one is rejected, and returns how many were accepted. */
    private int fillSendQueue(RecordingHandler sender) {
        for (int acceptedCount = 0; acceptedCount < MAX_QUEUED_PIECES; acceptedCount++) {
            if (offerPiece(sender) == SendResult.FULL) {
                return acceptedCount;
            }
        }
        throw new AssertionError("The connection queued " + MAX_QUEUED_PIECES + " pieces with no back pressure");
    }

    private SendResult offerPiece(RecordingHandler sender) {
        ByteBuffer head = ByteBuffer.allocate(1);
        TransportFixture.TrackedLease body = getFixture().createLease(ByteBuffer.allocate(PIECE_BYTES));
        SendResult result = sender.offer(head, body);
        if (result != SendResult.SENT) {
            assertThat(head.remaining()).as("what remains of a rejected head").isOne();
            body.markRejected();
        }
        return result;
    }

    private static ByteBuffer wrapInLargerBuffer(byte[] bytes, boolean direct) {
        int capacity = bytes.length + 8;
        ByteBuffer buffer = direct ? ByteBuffer.allocateDirect(capacity) : ByteBuffer.allocate(capacity);
        return buffer.put(3, bytes).position(1).slice().position(2).limit(2 + bytes.length);
    }
}
