package io.piececast.core.scenarios;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastInfo;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.FetchException;
import io.piececast.InvalidTokenException;
import io.piececast.SerializationException;
import io.piececast.core.serializer.JavaSerializerProvider;
import io.piececast.spi.Connection;
import io.piececast.spi.PluginContext;
import io.piececast.spi.Serializer;
import io.piececast.spi.SerializerProvider;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnauthenticatedPeerTest extends ScenarioSupport {
    private record Forbidden(int number) implements Serializable {}

    /** Records every received frame. */
    private static final class RecordingTransport extends InterceptingTransport {
        final List<byte[]> frames = new CopyOnWriteArrayList<>();

        @Override
        void onReceive(Connection from, byte[] frame) {
            frames.add(frame.clone());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"read", "unpersist", "destroy"})
    void everyOperationFailsWithTheSecretOfAnotherBroadcast(String attempt) {
        BroadcastManager origin = open();
        Broadcast<byte[]> handle = origin.broadcast(randomBytes(MIB));
        Broadcast<String> granted = origin.broadcast("granted");
        BroadcastManager authenticated = open();
        assertIsRandom(resolveAt(authenticated, handle).value(), MIB);
        String forged = TokenEditor.withSecret(
                handle.token(), TokenEditor.decodeManifest(granted.token()).secret());
        BroadcastManager unauthenticated = open("fetch.stall.timeout=1500ms", "release.timeout=100ms");
        Consumer<Broadcast<?>> operation = Map.<String, Consumer<Broadcast<?>>>of(
                        "read",
                        Broadcast::value,
                        "unpersist",
                        each -> each.unpersist(true),
                        "destroy",
                        each -> each.destroy(true))
                .get(attempt);

        assertThatThrownBy(() -> operation.accept(unauthenticated.resolve(forged)))
                .isInstanceOf(FetchException.class);
        for (BroadcastManager holder : List.of(origin, authenticated)) {
            assertThatThrownBy(() -> operation.accept(holder.resolve(forged)))
                    .isInstanceOf(InvalidTokenException.class);
        }
        waitUntil(() ->
                assertThat(getCounter(origin, Counter.REJECTED_CONNECTIONS)).isPositive());
        assertThat(getFetchedBytes(unauthenticated)).isZero();
        assertThat(origin.broadcasts()).extracting(BroadcastInfo::receivers).containsExactly(1, 0);
        assertThat(getStoredBytes(authenticated)).isGreaterThan(MIB);
    }

    @Test
    void aReplayedSessionJoinsAndUnpersistsNothing() throws Exception {
        RecordingTransport originTransport = new RecordingTransport();
        BroadcastManager origin = open(originTransport);
        Broadcast<byte[]> handle = origin.broadcast(randomBytes(MIB));
        Broadcast<byte[]> recorded = resolveAt(open(), handle);
        recorded.unpersist(true);
        assertIsRandom(recorded.value(), MIB);
        List<byte[]> session = List.copyOf(originTransport.frames);
        BroadcastManager authenticated = open();
        assertIsRandom(resolveAt(authenticated, handle).value(), MIB);

        assertThat(sendAndReadResponse(TokenEditor.getOrigin(handle.token()), encodeFrames(session)).length)
                .as("only a hello")
                .isLessThan(64);
        assertThat(getCounter(origin, Counter.REJECTED_CONNECTIONS)).isOne();
        assertThat(origin.broadcasts()).extracting(BroadcastInfo::receivers).containsExactly(2);
        assertThat(getStoredBytes(authenticated)).isGreaterThan(MIB);
    }

    @Test
    void replayedPiecesCannotBeInjectedIntoAFetch() throws Exception {
        Broadcast<byte[]> handle = open("block.size=1k").broadcast(randomBytes(PIECE_SIZE));
        RecordingTransport genuine = new RecordingTransport();
        BroadcastManager recorder = open(genuine);
        assertIsRandom(resolveAt(recorder, handle).value(), PIECE_SIZE);
        recorder.close();
        InterceptingTransport transport = new InterceptingTransport();
        BroadcastManager receiver = open(transport, "cache.memory=0");
        assertIsRandom(resolveAt(receiver, handle).value(), PIECE_SIZE);
        long fetched = getFetchedBytes(receiver);

        assertThat(sendAndReadResponse(transport.boundAddresses.get(0), encodeFrames(genuine.frames)).length)
                .as("only a hello")
                .isLessThan(64);
        assertThat(getCounter(receiver, Counter.REJECTED_CONNECTIONS)).isOne();
        assertThat(getFetchedBytes(receiver)).isEqualTo(fetched);
    }

    @Test
    void garbageHugeLengthsAndAThousandIdleConnectionsStopNoTransfer() throws Exception {
        RemoteJvm origin = launchJvm("-Xmx48m", "-XX:MaxDirectMemorySize=32m", "network.max.unproven=100");
        String token = origin.broadcastRandomBytes(4 * MIB);
        InetSocketAddress address = TokenEditor.getOrigin(token);
        long heap = origin.call(ScenarioSupport::getUsedHeapBytes);
        SplittableRandom random = new SplittableRandom(5);

        for (int length : new int[] {0, -1, 5000, 64 * MIB, Integer.MAX_VALUE}) {
            assertThat(sendAndReadResponse(
                                    address,
                                    ByteBuffer.allocate(4).putInt(length).array())
                            .length)
                    .isLessThan(64);
        }
        for (int i = 0; i < 100; i++) {
            assertThat(sendAndReadResponse(address, encodeFrames(List.of(randomBytes(random.nextInt(1, 4096))))).length)
                    .isLessThan(64);
        }
        List<CompletableFuture<byte[]>> reads = new ArrayList<>();
        for (int i = 1; i <= 1000; i++) {
            Socket idle = closeAfterTest(new Socket(address.getAddress(), address.getPort()));
            assertThat(idle.getInputStream().read()).as("accepted").isZero();
            idle.getOutputStream().write(ByteBuffer.allocate(5).putInt(4096).array());
            if (i % 500 == 0) {
                reads.add(open().<byte[]>resolve(token).valueAsync());
            }
        }

        for (CompletableFuture<byte[]> read : reads) {
            assertIsRandom(read.get(), 4 * MIB);
        }
        origin.run(() -> {
            assertThat(getCounter(BroadcastManager.getDefault(), Counter.REJECTED_CONNECTIONS))
                    .isGreaterThanOrEqualTo(1000);
            waitUntil(() -> assertThat(getUsedHeapBytes() - heap).isLessThan(4L * MIB));
        });
    }

    @Test
    void neitherTheWireNorTheSpillFilesHoldPlaintextOrTheSecret() throws IOException {
        RecordingTransport wire = new RecordingTransport();
        String marker = "the launch code is 0000; ";
        String value = marker.repeat(20_000);
        Broadcast<String> handle = open(wire, "codec=none", "store.memory=0").broadcast(value);
        for (int i = 0; i < 2; i++) {
            assertThat(resolveAt(open(wire, "store.memory=0"), handle).value().equals(value))
                    .isTrue();
        }
        List<byte[]> seen = new ArrayList<>(wire.frames);
        for (Path file : listFiles(directory)) {
            seen.add(Files.readAllBytes(file));
        }
        String secret = new String(TokenEditor.decodeManifest(handle.token()).encode(), 1, 32, ISO_8859_1);

        assertThat(seen.stream().mapToLong(bytes -> bytes.length).sum()).isGreaterThan(5L * value.length());
        assertThat(seen.stream()
                        .map(bytes -> new String(bytes, ISO_8859_1))
                        .anyMatch(text -> text.contains(marker) || text.contains(secret)))
                .isFalse();
    }

    @Test
    void theJvmsFilterOverridesTheAllowList() throws Exception {
        BroadcastManager origin = open();
        Broadcast<?> forbidden = origin.broadcast(List.of(new Forbidden(1)));
        Broadcast<?> allowed = origin.broadcast(List.of("text"));
        String store = directory.toString();

        launchJvm("-Djdk.serialFilter=!" + Forbidden.class.getName()).run(() -> {
            try (BroadcastManager lenient =
                    createBuilder(store, "serializer.allow=*").open()) {
                for (Broadcast<?> handle : List.of(forbidden, resolveAt(lenient, forbidden))) {
                    assertThatThrownBy(handle::value)
                            .isInstanceOf(SerializationException.class)
                            .hasMessageContainingAll("Forbidden", "jdk.serialFilter");
                }
                assertThat(allowed.value()).isEqualTo(List.of("text"));
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"java", "custom"})
    void theAllowListAppliesToWhicheverSerializerTheOriginChose(String serializer) {
        SerializerProvider custom = new SerializerProvider() {
            @Override
            public String name() {
                return "custom";
            }

            @Override
            public Serializer create(PluginContext context) {
                return new JavaSerializerProvider().create(context);
            }
        };
        BroadcastManager origin = open(custom, "serializer=" + serializer);
        BroadcastManager strict = open(custom, "serializer.allow=java.util.*, java.lang.*");
        Map<String, Object> plain = new HashMap<>(Map.of("a", List.of(1), "b", Duration.class.getName()));

        assertThat(resolveAt(strict, origin.broadcast(plain)).value()).isEqualTo(plain);
        for (Object value : List.of(new Forbidden(1), new Forbidden[0], Map.of("deep", List.of(new Forbidden(2))))) {
            assertThatThrownBy(resolveAt(strict, origin.broadcast(value))::value)
                    .isInstanceOf(SerializationException.class)
                    .hasMessageContainingAll("Forbidden", "piececast.serializer.allow");
        }
    }

    private static byte[] encodeFrames(List<byte[]> frames) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (byte[] frame : frames) {
            out.writeInt(frame.length);
            out.write(frame);
        }
        return bytes.toByteArray();
    }

    /** Sends the bytes on a new connection, and returns all bytes received until the server closes it. */
    private static byte[] sendAndReadResponse(InetSocketAddress address, byte[] bytes) throws IOException {
        ByteArrayOutputStream response = new ByteArrayOutputStream();
        try (Socket socket = new Socket(address.getAddress(), address.getPort())) {
            socket.setSoTimeout(8000);
            try {
                socket.getOutputStream().write(bytes);
                socket.getInputStream().transferTo(response);
            } catch (SocketException reset) {
                // Closing a socket with unread bytes resets the connection.
            }
        }
        return response.toByteArray();
    }
}
