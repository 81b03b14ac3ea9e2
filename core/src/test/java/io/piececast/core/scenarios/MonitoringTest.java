package io.piececast.core.scenarios;

import static io.piececast.BroadcastEvent.Type.DESTROYED;
import static io.piececast.BroadcastEvent.Type.FETCH_FINISHED;
import static io.piececast.BroadcastEvent.Type.FETCH_STARTED;
import static io.piececast.BroadcastEvent.Type.PUBLISHED;
import static io.piececast.BroadcastEvent.Type.SETTLED;
import static io.piececast.BroadcastEvent.Type.UNPERSISTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.Broadcast;
import io.piececast.BroadcastEvent;
import io.piececast.BroadcastInfo;
import io.piececast.BroadcastListener;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.Feed;
import io.piececast.FetchProgress;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MonitoringTest extends ScenarioSupport {
    @Test
    void listenersReceiveEachEventInOrder() {
        BroadcastManager origin = open();
        BroadcastManager receiver = open();
        RecordingListener originEvents = RecordingListener.attachTo(origin);
        RecordingListener receiverEvents = RecordingListener.attachTo(receiver);
        RecordingListener removed = new RecordingListener();
        receiver.addListener(removed).run();

        Broadcast<byte[]> handle = origin.broadcast(randomBytes(MIB));
        assertIsRandom(resolveAt(receiver, handle).value(), MIB);
        receiverEvents.awaitEvent(SETTLED);
        handle.unpersist(true);
        assertIsRandom(resolveAt(receiver, handle).value(), MIB);
        waitUntil(() -> assertThat(receiverEvents.getTypes()).endsWith(SETTLED));
        handle.destroy(true);

        assertThat(originEvents.awaitEvent(DESTROYED).detail()).contains("MonitoringTest.java");
        receiverEvents.awaitEvent(DESTROYED);
        assertThat(originEvents.getTypes()).containsExactly(PUBLISHED, UNPERSISTED, DESTROYED);
        assertThat(receiverEvents.getTypes())
                .containsExactly(
                        FETCH_STARTED,
                        FETCH_FINISHED,
                        SETTLED,
                        UNPERSISTED,
                        FETCH_STARTED,
                        FETCH_FINISHED,
                        SETTLED,
                        DESTROYED);
        assertThat(removed.events).isEmpty();
    }

    @Test
    void progressIsReportedDuringAFetchAndEndsAtTheWireSize() throws Exception {
        PausePoint network = new PausePoint();
        BroadcastManager receiver = open(InterceptingTransport.pausingAfter(4, network));
        closeAfterTest(network);
        RecordingListener events = RecordingListener.attachTo(receiver);
        CompletableFuture<byte[]> read = resolveAt(
                        receiver, open("block.size=32k").broadcast(randomBytes(MIB)))
                .valueAsync();

        waitUntil(() -> assertThat(events.progress).anyMatch(update -> update.bytes() > 0 && !update.done()));
        network.release();
        assertIsRandom(read.get(), MIB);
        events.awaitEvent(FETCH_FINISHED);
        assertThat(events.progress)
                .extracting(FetchProgress::bytes)
                .isSorted()
                .endsWith(receiver.broadcasts().get(0).wireSize());
        assertThat(events.progress).filteredOn(FetchProgress::done).hasSize(1);
        assertThat(events.progress).allMatch(update -> update.bytes() == update.bytesFromOrigin());
    }

    @Test
    void aListenerThatThrowsOrBlocksAffectsNoTransferOrOtherListener() {
        LogCapture logs = closeAfterTest(new LogCapture());
        BroadcastManager receiver = open();
        PausePoint listenerPause = closeAfterTest(new PausePoint());
        receiver.addListener(new BroadcastListener() {
            @Override
            public void onEvent(BroadcastEvent event) {
                listenerPause.pause();
                throw new NoClassDefFoundError("a metrics library");
            }
        });
        RecordingListener events = RecordingListener.attachTo(receiver);

        assertIsRandom(resolveAt(receiver, open().broadcast(randomBytes(MIB))).value(), MIB);
        listenerPause.release();
        events.awaitEvent(FETCH_FINISHED);
        assertThat(logs.warnings).contains("A BroadcastListener threw");
    }

    @Test
    void countersAddUpAcrossASwarm() throws Exception {
        BroadcastManager origin = open();
        Broadcast<byte[]> handle = origin.broadcast(randomBytes(8 * MIB));
        List<BroadcastManager> receivers = Stream.generate(this::open).limit(6).toList();
        for (CompletableFuture<byte[]> read : receivers.stream()
                .map(receiver -> resolveAt(receiver, handle).valueAsync())
                .toList()) {
            assertIsRandom(read.get(), 8 * MIB);
        }
        ToLongFunction<Counter> total = counter -> receivers.stream()
                .mapToLong(receiver -> getCounter(receiver, counter))
                .sum();

        waitUntil(() -> {
            assertThat(total.applyAsLong(Counter.BYTES_FROM_ORIGIN)).isEqualTo(getCounter(origin, Counter.BYTES_SENT));
            assertThat(total.applyAsLong(Counter.BYTES_FROM_PEERS))
                    .isPositive()
                    .isEqualTo(total.applyAsLong(Counter.BYTES_SENT));
            assertThat(total.applyAsLong(Counter.BYTES_IN_FLIGHT) + getCounter(origin, Counter.BYTES_IN_FLIGHT))
                    .isZero();
        });
        assertThat(total.applyAsLong(Counter.DECODES)).isEqualTo(6);
        assertThat(total.applyAsLong(Counter.DAMAGED_PIECES) + total.applyAsLong(Counter.REJECTED_CONNECTIONS))
                .isZero();
    }

    @Test
    void broadcastsReportsSizeReceiversAndCallSite() {
        BroadcastManager origin = open();
        BroadcastManager receiver = open();
        Broadcast<byte[]> handle = origin.broadcast(new byte[MIB]);
        assertThat(resolveAt(receiver, handle).value()).hasSize(MIB);
        assertThat(resolveAt(open(), handle).value()).hasSize(MIB);

        BroadcastInfo info = origin.broadcasts().get(0);
        assertThat(info.origin()).isTrue();
        assertThat(info.size()).isBetween((long) MIB, MIB + 16L);
        assertThat(info.receivers()).isEqualTo(2);
        assertThat(info.createdAt()).contains("broadcastsReportsSizeReceiversAndCallSite(MonitoringTest.java:");
        assertThat(receiver.broadcasts())
                .containsExactly(new BroadcastInfo(info.id(), false, info.size(), info.wireSize(), 9, 0, 0, ""));
        receiver.close();
        waitUntil(() -> assertThat(origin.broadcasts().get(0).receivers()).isOne());
    }

    @Test
    void infoDescribesOneBroadcastWhileItsManagerHoldsIt() {
        BroadcastManager origin = open();
        BroadcastManager receiver = open();
        Broadcast<byte[]> other = origin.broadcast(randomBytes(100));
        Broadcast<byte[]> handle = origin.broadcast(randomBytes(5000));
        Broadcast<byte[]> received = resolveAt(receiver, handle);

        assertThat(handle.info().orElseThrow().size()).isBetween(5000L, 5016L);
        assertThat(received.info()).isEmpty();
        assertThat(received.value()).hasSize(5000);
        assertThat(received.info()).contains(receiver.broadcasts().getFirst());

        handle.destroy(true);
        assertThat(handle.info()).isEmpty();
        assertThat(received.info()).isEmpty();
        assertThat(other.info()).isPresent();
        origin.close();
        assertThat(other.info()).isEmpty();
    }

    @Test
    void jmxShowsTheCountersAndTheListUntilClose() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        BroadcastManager origin = open();
        assertIsRandom(resolveAt(open(), origin.broadcast(randomBytes(MIB))).value(), MIB);
        ObjectName name = getBeanName(origin);

        // The others are Broadcasts, LiveBroadcasts and two for each timer.
        assertThat(server.getMBeanInfo(name).getAttributes()).hasSize(Counter.values().length + 6);
        assertThat((Long) server.getAttribute(name, "BytesSent")).isGreaterThan(MIB);
        assertThat(server.getAttribute(name, "StoreMemoryBytes")).isEqualTo(getStoredBytes(origin));
        assertThat((String[]) server.getAttribute(name, "Broadcasts"))
                .singleElement()
                .asString()
                .contains("receivers=1", "MonitoringTest");
        origin.close();
        assertThat(server.isRegistered(name)).isFalse();

        BroadcastManager withoutJmx = open("jmx=false");
        withoutJmx.broadcast("value");
        assertThat(server.isRegistered(getBeanName(withoutJmx))).isFalse();
    }

    @Test
    void aFirstBroadcastStartsNeitherJmxNorJfrAndTheBeansAppearWithJmx() throws Exception {
        String classLog = directory.resolve("classes.log").toString();
        launchJvm("-Xlog:class+load:file=" + classLog).run(() -> {
            long startNanos = System.nanoTime();
            BroadcastManager.getDefault().broadcast("value").value();
            assertThat(Files.readString(Path.of(classLog)))
                    .contains("TimedOperation ")
                    .doesNotContain("jdk.jfr.Event ");
            boolean hasServer = !MBeanServerFactory.findMBeanServer(null).isEmpty();
            // An overloaded machine can reach the manager's own start of JMX.
            assertThat(hasServer && System.nanoTime() - startNanos < 10_000_000_000L)
                    .as("JMX was started for the first broadcast")
                    .isFalse();
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            waitUntil(() -> assertThat(server.queryNames(new ObjectName("io.piececast:*"), null))
                    .containsExactlyInAnyOrder(
                            getBeanName(BroadcastManager.getDefault()),
                            new ObjectName("io.piececast:type=Metrics,manager=default")));
        });
    }

    @Test
    @Tag("heavy")
    void aManagerStartsJmxIfNothingElseDoes() throws Exception {
        launchJvm().run(() -> {
            BroadcastManager.getDefault().broadcast("value");
            ObjectName name = getBeanName(BroadcastManager.getDefault());
            waitUntil(() ->
                    assertThat(MBeanServerFactory.findMBeanServer(null)).anyMatch(server -> server.isRegistered(name)));
        });
    }

    @Test
    void aRuntimeWithoutTheFlightRecorderHasTheOtherMetrics() throws Exception {
        String storeDirectory = directory.toString();
        launchJvm("--limit-modules=java.logging,jdk.management,jdk.unsupported").run(() -> {
            assertThat(ModuleLayer.boot().findModule("jdk.jfr")).isEmpty();
            var server = ManagementFactory.getPlatformMBeanServer();
            try (BroadcastManager manager = createBuilder(storeDirectory).open()) {
                Feed<String> feed = manager.feed("rules");
                assertThat(feed.reader().await(feed.publish("value"))).isEqualTo("value");
                assertThat(server.getAttribute(
                                new ObjectName("io.piececast:type=Metrics,manager=default"), "DecodeCount"))
                        .isEqualTo(1L);
            }
        });
    }

    private static ObjectName getBeanName(BroadcastManager origin) throws Exception {
        return new ObjectName("io.piececast:type=BroadcastManager,id="
                + origin.broadcasts().get(0).id().manager());
    }
}
