package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastEvent;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.FetchException;
import io.piececast.spi.Connection;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class NetworkFaultTest extends ScenarioSupport {
    @Test
    void aPieceCorruptedInTransitIsNeverStoredOrRelayed() {
        AtomicInteger pieceCount = new AtomicInteger();
        BroadcastManager corrupting = open(new InterceptingTransport() {
            @Override
            void onReceive(Connection from, byte[] frame) {
                if (isPiece(frame) && pieceCount.incrementAndGet() % 5 == 0) {
                    frame[frame.length / 2] ^= 1;
                }
            }
        });
        RecordingListener events = RecordingListener.attachTo(corrupting);
        Broadcast<byte[]> handle = open("block.size=32k").broadcast(randomBytes(2 * MIB));
        BroadcastManager downstream = open();

        assertIsRandom(resolveAt(corrupting, handle).value(), 2 * MIB);
        assertThat(getCounter(corrupting, Counter.DAMAGED_PIECES)).isGreaterThanOrEqualTo(6);
        assertThat(events.awaitEvent(BroadcastEvent.Type.PIECE_DAMAGED).detail())
                .contains("from ");
        assertIsRandom(resolveAt(downstream, handle).value(), 2 * MIB);
        assertThat(getCounter(downstream, Counter.BYTES_FROM_PEERS)).isPositive();
        assertThat(getCounter(downstream, Counter.DAMAGED_PIECES)).isZero();
    }

    @Test
    void aFetchContinuesAfterLostConnectionsAndCorruptHeaders() {
        AtomicInteger pieceCount = new AtomicInteger();
        BroadcastManager origin = open("block.size=32k");
        BroadcastManager receiver = open(new InterceptingTransport() {
            @Override
            void onReceive(Connection from, byte[] frame) {
                int pieceNumber = isPiece(frame) ? pieceCount.incrementAndGet() : 0;
                if (pieceNumber == 10) {
                    from.close();
                } else if (pieceNumber == 40) {
                    frame[32] ^= 1;
                }
            }
        });

        assertIsRandom(
                resolveAt(receiver, origin.broadcast(randomBytes(8 * MIB))).value(), 8 * MIB);
        assertThat(getCounter(receiver, Counter.REJECTED_CONNECTIONS)).isOne();
        assertThat(getCounter(origin, Counter.BYTES_SENT)).isLessThan(16L * MIB);
    }

    @Test
    void piecesPushedToAStalledReceiverAreReassignedAndBothFinish() throws Exception {
        PausePoint network = new PausePoint();
        BroadcastManager stalled = open(InterceptingTransport.pausingAfter(3, network));
        closeAfterTest(network);
        BroadcastManager origin = open();
        Broadcast<byte[]> handle = origin.broadcast(randomBytes(4 * MIB));
        CompletableFuture<byte[]> stalledRead = resolveAt(stalled, handle).valueAsync();
        network.awaitPaused();

        assertIsRandom(resolveAt(open(), handle).value(), 4 * MIB);
        assertThat(getCounter(origin, Counter.RETRIES)).isPositive();
        network.release();
        assertIsRandom(stalledRead.get(), 4 * MIB);
    }

    @Test
    void fetchesSurviveTheOriginsDeathIfAPeerHasEveryPiece() throws Exception {
        RemoteJvm origin = launchJvm();
        String token = origin.broadcastRandomBytes(8 * MIB);
        assertIsRandom(open().<byte[]>resolve(token).value(), 8 * MIB);
        List<PausePoint> pausePoints = List.of(new PausePoint(), new PausePoint());
        List<CompletableFuture<byte[]>> reads = pausePoints.stream()
                .map(pausePoint -> open(InterceptingTransport.pausingAfter(0, pausePoint))
                        .<byte[]>resolve(token)
                        .valueAsync())
                .toList();
        for (PausePoint pausePoint : pausePoints) {
            closeAfterTest(pausePoint).awaitPaused();
        }

        origin.kill();
        pausePoints.forEach(PausePoint::release);
        for (CompletableFuture<byte[]> read : reads) {
            assertIsRandom(read.get(), 8 * MIB);
        }
    }

    @Test
    void aFetchFailsIfTheOriginDiesAndNoPeerHasThePieces() throws Exception {
        RemoteJvm origin = launchJvm();
        String token = origin.broadcastRandomBytes(16 * MIB);
        PausePoint network = new PausePoint();
        BroadcastManager receiver = open(InterceptingTransport.pausingAfter(2, network), "fetch.stall.timeout=3s");
        closeAfterTest(network);
        RecordingListener events = RecordingListener.attachTo(receiver);
        Broadcast<byte[]> copy = receiver.resolve(token);
        CompletableFuture<byte[]> read = copy.valueAsync();
        network.awaitPaused();

        origin.kill();
        network.release();
        assertThatThrownBy(read::get)
                .cause()
                .isInstanceOf(FetchException.class)
                .hasMessageContainingAll("of 33 pieces", "The origin cannot be reached", "refused", "Peers: none");
        assertThat(events.awaitEvent(BroadcastEvent.Type.FETCH_FAILED).detail()).contains("origin");
        assertThat(getStoredBytes(receiver)).isZero();
        assertThatThrownBy(copy::value)
                .as("with no peer, a later call has nothing to wait for")
                .hasMessageContaining("cannot be fetched");
    }

    @Test
    void aLaterCallSucceedsOnceTheOriginCanBeReached() throws IOException {
        AtomicReference<InetSocketAddress> redirect = new AtomicReference<>(reserveClosedPort());
        BroadcastManager receiver = open(new InterceptingTransport() {
            @Override
            InetSocketAddress mapConnectAddress(InetSocketAddress requested) {
                return Objects.requireNonNullElse(redirect.get(), requested);
            }
        });
        Broadcast<byte[]> copy = resolveAt(receiver, open().broadcast(randomBytes(MIB)));

        assertThatThrownBy(copy::value).isInstanceOf(FetchException.class);
        redirect.set(null);
        assertIsRandom(copy.value(), MIB);
    }

    @Test
    void unreachablePeersFetchFromTheOriginAndLogOneWarningEach() throws Exception {
        LogCapture logs = closeAfterTest(new LogCapture());
        Broadcast<byte[]> handle = open().broadcast(randomBytes(4 * MIB));
        String unreachable = "peer.advertised.port=" + reserveClosedPort().getPort();
        assertIsRandom(resolveAt(open(unreachable), handle).value(), 4 * MIB);
        List<BroadcastManager> receivers = List.of(open(unreachable), open(unreachable), open(unreachable));

        for (CompletableFuture<byte[]> read : receivers.stream()
                .map(receiver -> resolveAt(receiver, handle).valueAsync())
                .toList()) {
            assertIsRandom(read.get(), 4 * MIB);
        }
        assertThat(receivers).allMatch(receiver -> getCounter(receiver, Counter.BYTES_FROM_PEERS) == 0);
        waitUntil(() -> assertThat(logs.warnings)
                .hasSameSizeAs(receivers)
                .allSatisfy(line ->
                        assertThat(line).contains("no peer could be reached", "refused", "piececast.peer.port")));
    }
}
