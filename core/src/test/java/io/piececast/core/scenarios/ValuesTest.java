package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastInfo;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.SerializationException;
import java.io.IOException;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest extends ScenarioSupport {
    private record Municipality(String name, Object mayor) implements Serializable {}

    @ParameterizedTest
    @ValueSource(
            strings = {"codec=lz4", "codec=none", "block.size=1k", "block.size=4m", "store.memory=0", "format=object"})
    void everyKindOfValueRoundTrips(String setting) {
        BroadcastManager origin = open(setting);
        BroadcastManager receiver = open();
        List<Object> values = Arrays.asList(
                null,
                "",
                42,
                int.class,
                new byte[0],
                new boolean[] {true},
                new String[][] {{"a", null}},
                new SplittableRandom(1).doubles(40_000).toArray(),
                new long[100_000],
                IntStream.range(0, 20_000)
                        .boxed()
                        .collect(Collectors.toMap(i -> i, i -> new Municipality("c" + i, i))));

        for (Object value : values) {
            Broadcast<Object> handle = origin.broadcast(value);
            assertThat(Objects.deepEquals(resolveAt(receiver, handle).value(), value))
                    .isTrue();
            assertThat(Objects.deepEquals(handle.value(), value)).isTrue();
        }
    }

    @Test
    void everySizeAroundARecordOrPieceBoundaryRoundTrips() {
        BroadcastManager origin = open();
        BroadcastManager receiver = open();
        for (int boundary : new int[] {2 * KIB, 16 * KIB, PIECE_SIZE, 2 * PIECE_SIZE, 3 * PIECE_SIZE}) {
            for (int size = boundary - 7; size <= boundary + 1; size++) {
                assertIsRandom(
                        resolveAt(receiver, origin.broadcast(randomBytes(size))).value(), size);
            }
        }
    }

    @Test
    void blockSizeAcceptsSparksSyntax() {
        BroadcastManager origin = open("block.size=4m");
        origin.broadcast(new byte[9 * MIB]);

        assertThat(origin.broadcasts()).extracting(BroadcastInfo::pieces).containsExactly(3);
    }

    @Test
    void aBroadcastIsASnapshotThatKeepsNoReference() {
        List<String> list = new ArrayList<>(List.of("before"));
        Broadcast<List<String>> handle = open().broadcast(list);
        list.add("after");
        WeakReference<Object> original = new WeakReference<>(list);
        list = null;

        awaitCollection(original);
        assertThat(handle.value()).containsExactly("before");
        assertThat(resolveAt(open(), handle).value()).containsExactly("before");
    }

    @Test
    void anUnserializableValueIsRejectedWithItsPathAndStoresNothing() throws IOException {
        BroadcastManager origin = open("store.memory=256k");
        Map<Object, String> expectedFixes =
                Map.of(new Object(), "transient", Stream.of(1), "ollect", origin, "Send Broadcast handles");

        expectedFixes.forEach((unserializable, expectedFix) -> assertThatThrownBy(
                        () -> origin.broadcast(List.of(randomBytes(MIB), new Municipality("Oslo", unserializable))))
                .isInstanceOf(SerializationException.class)
                .hasMessageContainingAll("mayor", expectedFix));
        assertThat(origin.broadcasts()).isEmpty();
        assertThat(getStoredBytes(origin)).isZero();
        assertThat(listFiles(directory)).isEmpty();
    }

    @Test
    void anInterruptedThreadCanPublishAndKeepsItsInterruptStatus() {
        BroadcastManager origin = open("store.memory=0");
        Thread.currentThread().interrupt();
        Broadcast<byte[]> handle = origin.broadcast(randomBytes(MIB));

        assertThat(Thread.interrupted()).isTrue();
        assertIsRandom(resolveAt(open(), handle).value(), MIB);
    }

    @Test
    void nothingIsFetchedBeforeTheFirstReadAndPeersThenServe() {
        BroadcastManager origin = open();
        Broadcast<byte[]> handle = origin.broadcast(randomBytes(4 * MIB));
        BroadcastManager second = open();
        Broadcast<byte[]> lazy = resolveAt(second, handle);
        assertThat(getCounter(origin, Counter.CONTROL_BYTES)).isZero();

        assertIsRandom(resolveAt(open(), handle).value(), 4 * MIB);
        assertIsRandom(lazy.value(), 4 * MIB);
        assertThat(getCounter(second, Counter.BYTES_FROM_PEERS))
                .isGreaterThan(getCounter(second, Counter.BYTES_FROM_ORIGIN));
    }

    @Test
    void decodingStartsBeforeTheLastPieceIsReceived() throws Exception {
        PausePoint network = new PausePoint();
        BroadcastManager receiver = open(InterceptingTransport.pausingAfter(2, network));
        closeAfterTest(network);
        CountDownLatch decoding = new CountDownLatch(1);
        CompletableFuture<CallbackValue> read = resolveAt(
                        receiver, open().broadcast(new CallbackValue(decoding::countDown, MIB)))
                .valueAsync();

        network.awaitPaused();
        assertThat(decoding.await(20, TimeUnit.SECONDS)).isTrue();
        assertThat(read).isNotDone();
        network.release();
        assertIsRandom(read.get().payload, MIB);
    }

    @Test
    void aFailingReadObjectMethodIsReportedAndRetried() {
        AtomicInteger attemptCount = new AtomicInteger();
        Runnable failOnce = () -> {
            if (attemptCount.getAndIncrement() == 0) {
                throw new IllegalStateException("not yet");
            }
        };
        Broadcast<CallbackValue> copy = resolveAt(open(), open().broadcast(new CallbackValue(failOnce, MIB)));

        assertThatThrownBy(copy::value)
                .isInstanceOf(SerializationException.class)
                .hasRootCauseMessage("not yet");
        assertIsRandom(copy.value().payload, MIB);
    }
}
