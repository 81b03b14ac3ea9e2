package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piececast.Broadcast;
import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastEvent;
import io.piececast.BroadcastException;
import io.piececast.BroadcastListener;
import io.piececast.BroadcastManager;
import io.piececast.Lifetime;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BroadcastLifecycleTest extends ScenarioSupport {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void unpersistDropsEveryReceiversCopyAndTheyFetchAgain(boolean atOrigin) {
        Broadcast<byte[]> handle = open().broadcast(randomBytes(MIB));
        BroadcastManager receiver = open();
        Broadcast<byte[]> copy = resolveAt(receiver, handle);
        WeakReference<byte[]> value = new WeakReference<>(copy.value());

        (atOrigin ? handle : resolveAt(open(), handle)).unpersist(true);
        assertThat(getStoredBytes(receiver)).isZero();
        assertThat(receiver.broadcasts()).isEmpty();
        awaitCollection(value);
        assertThat(copy.isValid()).isTrue();
        assertIsRandom(copy.value(), MIB);
        assertThat(getFetchedBytes(receiver)).isGreaterThan(2L * MIB);
    }

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void destroyFreesEveryCopyAndErrorsNameItsCallSite(boolean atOrigin, boolean blocking) throws IOException {
        BroadcastManager origin = open("store.memory=256k");
        BroadcastManager receiver = open("store.memory=256k");
        Broadcast<byte[]> handle = origin.broadcast(randomBytes(MIB));
        Broadcast<byte[]> copy = resolveAt(receiver, handle);
        byte[] returned = copy.value();
        assertThat(listFiles(directory)).isNotEmpty();

        (atOrigin ? handle : resolveAt(open(), handle)).destroy(blocking);
        if (!blocking) {
            waitUntil(() -> assertThat(receiver.broadcasts()).isEmpty());
        }
        assertThat(origin.broadcasts()).isEmpty();
        assertThat(List.of(handle, copy)).noneMatch(Broadcast::isValid);
        assertThat(getStoredBytes(origin) + getStoredBytes(receiver)).isZero();
        assertThat(listFiles(directory)).isEmpty();
        assertIsRandom(returned, MIB);
        Broadcast<byte[]> late = resolveAt(open(), handle);
        assertThat(late.isValid()).as("isValid() does no network I/O").isTrue();
        for (Runnable operation :
                List.<Runnable>of(handle::value, copy::value, late::value, copy::unpersist, handle::destroy)) {
            assertThatThrownBy(operation::run)
                    .isInstanceOf(BroadcastDestroyedException.class)
                    .hasMessageContaining("destroyFreesEveryCopyAndErrorsNameItsCallSite(BroadcastLifecycleTest.java:");
        }
    }

    @Test
    void aDestroyEvictedFromTheOriginsHistoryIsStillAnError() {
        BroadcastManager origin = open();
        Broadcast<Integer> first = origin.broadcast(0);
        first.destroy();
        IntStream.range(0, 1100).forEach(i -> origin.broadcast(i).destroy());

        assertThatThrownBy(resolveAt(open(), first)::value)
                .isInstanceOf(BroadcastDestroyedException.class)
                .hasMessageContaining("no longer records");
    }

    @Test
    void aDestroyJustBeforeCloseReachesTheOrigin() {
        Broadcast<String> handle = open().broadcast("value");
        BroadcastManager shortLived = open();
        resolveAt(shortLived, handle).destroy();
        shortLived.close();

        assertThat(handle.isValid()).isFalse();
    }

    @Test
    void destroyDuringAFetchFailsTheRead() throws Exception {
        PausePoint network = new PausePoint();
        BroadcastManager receiver = open(InterceptingTransport.pausingAfter(2, network));
        closeAfterTest(network);
        Broadcast<byte[]> handle = open().broadcast(randomBytes(8 * MIB));
        CompletableFuture<byte[]> read = resolveAt(receiver, handle).valueAsync();
        network.awaitPaused();

        handle.destroy();
        network.release();
        assertThatThrownBy(read::get).hasCauseInstanceOf(BroadcastDestroyedException.class);
        waitUntil(() -> assertThat(getStoredBytes(receiver)).isZero());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void duringADecodeDestroyFailsTheReadAndUnpersistDoesNot(boolean destroy) throws Exception {
        BroadcastManager receiver = open();
        PausePoint decoding = new PausePoint();
        Broadcast<CallbackValue> handle = open().broadcast(new CallbackValue(decoding::pause, MIB));
        closeAfterTest(decoding);
        CompletableFuture<CallbackValue> read = resolveAt(receiver, handle).valueAsync();
        decoding.awaitPaused();

        if (destroy) {
            handle.destroy(true);
            decoding.release();
            assertThatThrownBy(read::get).hasCauseInstanceOf(BroadcastDestroyedException.class);
        } else {
            handle.unpersist(true);
            decoding.release();
            assertIsRandom(read.get().payload, MIB);
        }
        waitUntil(() -> assertThat(getStoredBytes(receiver)).isZero());
    }

    @Test
    void readsThatRaceWithUnpersistAndDestroyGetTheValueOrTheDestroyedError() throws Exception {
        List<BroadcastManager> managers = List.of(open(), open(), open("store.memory=0"), open());
        SplittableRandom random = new SplittableRandom(7);
        for (int round = 0; round < 150; round++) {
            int size = random.nextInt(MIB);
            Broadcast<byte[]> handle = managers.get(0).broadcast(randomBytes(size));
            List<Future<Throwable>> readers = managers.stream()
                    .map(manager -> runAsync(() -> catchThrowable(() -> {
                        while (!Thread.interrupted()) {
                            assertIsRandom(resolveAt(manager, handle).value(), size);
                        }
                    })))
                    .toList();
            LockSupport.parkNanos(random.nextInt(5_000_000));
            resolveAt(managers.get(random.nextInt(4)), handle).unpersist(random.nextBoolean());
            LockSupport.parkNanos(random.nextInt(5_000_000));
            resolveAt(managers.get(random.nextInt(4)), handle).destroy(random.nextBoolean());

            for (Future<Throwable> reader : readers) {
                assertThat(reader.get(30, TimeUnit.SECONDS))
                        .as("round %d", round)
                        .isInstanceOf(BroadcastDestroyedException.class);
            }
        }
        waitUntil(() -> assertThat(managers)
                .allMatch(manager ->
                        getStoredBytes(manager) == 0 && manager.broadcasts().isEmpty()));
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aSuspendedReceiverDelaysNoFetchOrDestroyAndDropsItsCopyWhenResumed() throws Exception {
        Broadcast<byte[]> handle = open("release.timeout=300ms").broadcast(randomBytes(2 * MIB));
        RemoteJvm suspended = launchJvm();
        suspended.run(() -> assertIsRandom(handle.value(), 2 * MIB));

        suspended.sendSignal("STOP");
        assertIsRandom(resolveAt(open(), handle).value(), 2 * MIB);
        handle.destroy(true);
        suspended.sendSignal("CONT");
        suspended.run(() -> {
            waitUntil(() ->
                    assertThat(getStoredBytes(BroadcastManager.getDefault())).isZero());
            assertThatThrownBy(handle::value).isInstanceOf(BroadcastDestroyedException.class);
        });
    }

    @Test
    void closeFailsPendingReadsAndFreesThreadsPortsAndFiles() throws Exception {
        Set<Thread> threadsBefore = getLibraryThreads();
        InterceptingTransport transport = new InterceptingTransport();
        BroadcastManager origin = open("store.memory=0");
        BroadcastManager receiver = open(transport, "store.memory=0");
        RecordingListener.attachTo(receiver);
        Broadcast<byte[]> handle = origin.broadcast(randomBytes(MIB), Lifetime.WHILE_REACHABLE, "here");
        Broadcast<byte[]> copy = resolveAt(receiver, handle);
        assertIsRandom(copy.value(), MIB);
        ServerSocket unresponsive = closeAfterTest(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        BroadcastManager other = open();
        CompletableFuture<?> stalled = receiver.resolve(TokenEditor.withOrigins(
                        other.broadcast(1).token(), (InetSocketAddress) unresponsive.getLocalSocketAddress()))
                .valueAsync();
        closeAfterTest(unresponsive.accept());

        List.of(receiver, receiver, origin, other).forEach(BroadcastManager::close);
        assertThatThrownBy(stalled::get)
                .cause()
                .isInstanceOf(BroadcastException.class)
                .hasMessageContaining("closed");
        assertThatThrownBy(copy::value).hasMessageContaining("was closed at");
        assertThatThrownBy(() -> origin.broadcast(1)).hasMessageContaining("was closed at");
        assertThat(handle.isValid()).isFalse();
        assertThat(listFiles(directory)).isEmpty();
        for (InetSocketAddress port : List.of(TokenEditor.getOrigin(handle.token()), transport.boundAddresses.get(0))) {
            closeAfterTest(new ServerSocket()).bind(port);
        }
        waitUntil(() -> assertThat(getLibraryThreads()).isSubsetOf(threadsBefore));
    }

    @Test
    void closingTheOriginDestroysItsBroadcastsAtReceivers() {
        BroadcastManager origin = open();
        BroadcastManager receiver = open();
        Broadcast<byte[]> copy = resolveAt(receiver, origin.broadcast(randomBytes(MIB)));
        assertIsRandom(copy.value(), MIB);

        origin.close();
        waitUntil(() -> assertThat(getStoredBytes(receiver)).isZero());
        assertThatThrownBy(copy::value)
                .isInstanceOf(BroadcastDestroyedException.class)
                .hasMessageContaining("close()");
    }

    @Test
    void aListenerMayCloseItsManagerWhileAnotherThreadDoes() throws Exception {
        BroadcastManager manager = open();
        CompletableFuture<Boolean> closedByListener = new CompletableFuture<>();
        manager.addListener(new BroadcastListener() {
            @Override
            public void onEvent(BroadcastEvent event) {
                if (event.type() == BroadcastEvent.Type.DESTROYED) {
                    manager.close();
                    closedByListener.complete(Thread.currentThread().isInterrupted());
                }
            }
        });
        manager.broadcast("value");

        manager.close();
        assertThat(closedByListener)
                .as("the listener finished uninterrupted before close() returned")
                .isCompletedWithValue(false);
    }
}
