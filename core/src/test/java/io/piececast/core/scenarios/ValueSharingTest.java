package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastException;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.spi.Connection;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ValueSharingTest extends ScenarioSupport {
    @Test
    void sixtyFourThreadsShareOneFetchAndOneDecodeWithATinyCache() throws Exception {
        BroadcastManager origin = open();
        byte[] handle = serialize(origin.broadcast(List.of(randomBytes(8 * MIB))));

        launchJvm("cache.memory=1k").run(() -> {
            CyclicBarrier start = new CyclicBarrier(64);
            Callable<Object> read = () -> {
                start.await();
                return ((Broadcast<?>) deserialize(handle)).value();
            };
            Set<Object> instances = Collections.newSetFromMap(new IdentityHashMap<>());
            ExecutorService executor = Executors.newCachedThreadPool();
            for (int round = 0; round < 2; round++) {
                for (Future<Object> result : executor.invokeAll(Collections.nCopies(64, read))) {
                    instances.add(result.get());
                }
                System.gc();
            }
            assertThat(instances.size()).isOne();
            assertThat(getCounter(BroadcastManager.getDefault(), Counter.DECODES))
                    .isOne();
        });
        assertThat(getCounter(origin, Counter.BYTES_SENT)).isBetween(8L * MIB, 12L * MIB);
    }

    @Test
    void anInterruptedOrCancelledWaiterAffectsNoOther() throws Exception {
        BroadcastManager receiver = open();
        PausePoint decoding = closeAfterTest(new PausePoint());
        Broadcast<CallbackValue> copy = resolveAt(receiver, open().broadcast(new CallbackValue(decoding::pause, MIB)));
        FutureTask<Boolean> first = new FutureTask<>(() -> {
            assertThatThrownBy(copy::value)
                    .isInstanceOf(BroadcastException.class)
                    .hasCauseInstanceOf(InterruptedException.class);
            return Thread.interrupted();
        });
        Thread firstReader = new Thread(first);
        firstReader.start();
        decoding.awaitPaused();
        Future<CallbackValue> uninterruptedRead = runAsync(copy::value);

        firstReader.interrupt();
        copy.valueAsync().cancel(true);
        assertThat(first.get()).as("the interrupt status stays set").isTrue();
        decoding.release();
        assertIsRandom(uninterruptedRead.get().payload, MIB);
        assertThat(getCounter(receiver, Counter.DECODES)).isOne();
    }

    @Test
    void aCallbackThatBlocksDelaysNoOtherWaiter() throws Exception {
        PausePoint decoding = new PausePoint();
        Broadcast<CallbackValue> copy = resolveAt(open(), open().broadcast(new CallbackValue(decoding::pause, 0)));
        closeAfterTest(decoding);
        PausePoint callback = closeAfterTest(new PausePoint());
        FutureTask<CallbackValue> read = new FutureTask<>(copy::value);
        Thread waiter = new Thread(read);
        waiter.start();
        decoding.awaitPaused();
        waitUntil(() -> assertThat(waiter.getState()).isEqualTo(Thread.State.TIMED_WAITING));
        var _ = copy.valueAsync().thenRun(callback::pause);

        decoding.release();
        callback.awaitPaused();
        assertThat(read.get(30, TimeUnit.SECONDS)).isNotNull();
    }

    @Test
    void stalledBroadcastsDelayNoOther() throws Exception {
        PausePoint network = new PausePoint();
        BroadcastManager stalledOrigin = open(new InterceptingTransport() {
            @Override
            void onReceive(Connection from, byte[] frame) {
                network.pause();
            }
        });
        BroadcastManager origin = open();
        BroadcastManager receiver = open();
        closeAfterTest(network);
        PausePoint decoding = closeAfterTest(new PausePoint());
        List<CompletableFuture<?>> stalled = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            stalled.add(resolveAt(receiver, stalledOrigin.broadcast(randomBytes(4 * PIECE_SIZE)))
                    .valueAsync());
            stalled.add(resolveAt(receiver, origin.broadcast(new CallbackValue(decoding::pause, 4 * PIECE_SIZE)))
                    .valueAsync());
        }
        network.awaitPaused();
        decoding.awaitPaused();

        assertIsRandom(resolveAt(receiver, origin.broadcast(randomBytes(MIB))).value(), MIB);
        assertThat(stalled).noneMatch(CompletableFuture::isDone);
        network.release();
        decoding.release();
        CompletableFuture.allOf(stalled.toArray(CompletableFuture[]::new)).get();
    }

    @Test
    void aHandleHoldsItsValueAndPiecesRebuildItWithNoNetwork() {
        BroadcastManager receiver = open("cache.memory=0");
        Broadcast<byte[]> handle = open().broadcast(randomBytes(MIB));
        Broadcast<byte[]> copy = resolveAt(receiver, handle);
        WeakReference<byte[]> value = new WeakReference<>(copy.value());
        long fetchedBytes = getFetchedBytes(receiver);

        System.gc();
        assertThat(value.get() == copy.value()).isTrue();
        copy = null;
        awaitCollection(value);
        assertIsRandom(resolveAt(receiver, handle).value(), MIB);
        assertThat(getFetchedBytes(receiver)).isEqualTo(fetchedBytes);
        assertThat(getCounter(receiver, Counter.DECODES)).isEqualTo(2);
        assertThat(getCounter(receiver, Counter.BYTES_FROM_HOST)).isGreaterThan(MIB);
    }

    @Test
    void retainedHandlesReleaseValuesUnderMemoryPressure() throws Exception {
        launchJvm("-Xmx40m", "-XX:+ExitOnOutOfMemoryError").run(() -> {
            BroadcastManager manager = BroadcastManager.getDefault();
            List<Broadcast<byte[]>> handles = Stream.generate(() -> manager.broadcast(new byte[5 * MIB]))
                    .limit(8)
                    .toList();
            for (int round = 0; round < 2; round++) {
                handles.forEach(handle -> assertThat(handle.value().length).isEqualTo(5 * MIB));
            }
            assertThat(getCounter(manager, Counter.DECODES)).isGreaterThan(8);
        });
    }

    @Test
    void theCacheKeepsTheMostRecentlyUsedValuesWithinItsLimit() {
        BroadcastManager origin = open();
        BroadcastManager receiver = open("cache.memory=2500k");
        List<Broadcast<byte[]>> handles = Stream.generate(() -> origin.broadcast(randomBytes(MIB)))
                .limit(3)
                .toList();
        List<WeakReference<byte[]>> values = IntStream.of(0, 1, 0, 2)
                .mapToObj(i ->
                        new WeakReference<>(resolveAt(receiver, handles.get(i)).value()))
                .toList();

        awaitCollection(values.get(1));
        assertThat(values).extracting(value -> value.refersTo(null)).containsExactly(false, true, false, false);
    }
}
