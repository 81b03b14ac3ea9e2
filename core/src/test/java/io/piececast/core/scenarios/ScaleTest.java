package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.spi.Connection;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ScaleTest extends ScenarioSupport {
    private record Cost(long cpuNanos, long peakHeapBytes) implements Serializable {}

    @Test
    void slowReadersUseBoundedMemoryAtTheOrigin() throws Exception {
        serveSlowReaders(8 * MIB, "16m");
    }

    @Test
    @Tag("heavy")
    @Timeout(600)
    void slowReadersOf256MibFinishWith64MibOfDirectMemoryAtTheOrigin() throws Exception {
        serveSlowReaders(256 * MIB, "64m");
    }

    /** The readers cannot reach each other, so the origin sends every piece to each of them. */
    private void serveSlowReaders(int size, String directMemory) throws Exception {
        closeAfterTest(new LogCapture());
        RemoteJvm origin = launchJvm(
                "-Xmx64m",
                "-XX:MaxDirectMemorySize=" + directMemory,
                "network.max.inflight=1m",
                "block.size=" + PIECE_SIZE);
        String token = origin.call(() ->
                BroadcastManager.getDefault().broadcast(new RandomPayload(size)).token());
        String unreachable = "peer.advertised.port=" + reserveClosedPort().getPort();
        InterceptingTransport slow = new InterceptingTransport() {
            @Override
            void onReceive(Connection from, byte[] frame) {
                LockSupport.parkNanos(isPiece(frame) ? TimeUnit.MILLISECONDS.toNanos(5) : 0);
            }
        };
        List<CompletableFuture<RandomPayload>> reads =
                Stream.generate(() -> open(slow, "store.memory=4m", unreachable)).limit(32).toList().stream()
                        .map(reader -> reader.<RandomPayload>resolve(token).valueAsync())
                        .toList();

        while (!reads.stream().allMatch(CompletableFuture::isDone)) {
            long inFlightBytes = origin.call(() -> getCounter(BroadcastManager.getDefault(), Counter.BYTES_IN_FLIGHT));
            assertThat(inFlightBytes).isLessThan(MIB + 33L * (PIECE_SIZE + KIB));
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
        assertThat(reads).allMatch(read -> read.join().getVerifiedBytes() == size);
        assertThat(origin.call(() -> getCounter(BroadcastManager.getDefault(), Counter.BYTES_SENT)))
                .isGreaterThan(32L * size);
    }

    @Test
    @Tag("heavy")
    @Timeout(900)
    void fiveGibPassThroughSmallJvmsAndCostGrowsNoFasterThanTheSize() throws Exception {
        List<Cost> baseline = measureTransfer(512L * MIB);
        List<Cost> tenfold = measureTransfer(5120L * MIB);

        for (int jvmIndex = 0; jvmIndex < 2; jvmIndex++) {
            assertThat(tenfold.get(jvmIndex).cpuNanos())
                    .isLessThan(10 * baseline.get(jvmIndex).cpuNanos());
            assertThat(tenfold.get(jvmIndex).peakHeapBytes())
                    .isLessThan(10 * baseline.get(jvmIndex).peakHeapBytes());
        }
    }

    /** Returns the costs of the origin and of the receiver, in that order. */
    private List<Cost> measureTransfer(long size) throws Exception {
        try (RemoteJvm origin = launchJvm("-Xmx128m", "store.memory=32m");
                RemoteJvm receiver = launchJvm("-Xmx128m", "store.memory=32m")) {
            Broadcast<RandomPayload> handle =
                    origin.call(() -> BroadcastManager.getDefault().broadcast(new RandomPayload(size)));
            assertThat(receiver.call(() -> handle.value().getVerifiedBytes())).isEqualTo(size);
            List<Cost> costs = List.of(origin.call(ScaleTest::measureCost), receiver.call(ScaleTest::measureCost));
            System.out.println(size / MIB + " MiB: " + costs);
            origin.run(() -> handle.destroy(true));
            waitUntil(() -> assertThat(directory).isEmptyDirectory());
            return costs;
        }
    }

    private static Cost measureCost() {
        return new Cost(
                ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos(),
                ManagementFactory.getMemoryPoolMXBeans().stream()
                        .filter(MemoryPoolMXBean::isUsageThresholdSupported)
                        .filter(pool -> pool.getType() == java.lang.management.MemoryType.HEAP)
                        .mapToLong(pool -> pool.getPeakUsage().getUsed())
                        .sum());
    }
}
