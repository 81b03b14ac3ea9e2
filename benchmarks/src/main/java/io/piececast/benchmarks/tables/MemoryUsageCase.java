package io.piececast.benchmarks.tables;

import static io.piececast.benchmarks.Measurements.MIB;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.piececast.Counter;
import io.piececast.benchmarks.BenchmarkCluster;
import io.piececast.benchmarks.BenchmarkSession;
import io.piececast.benchmarks.ManagerProbe;
import io.piececast.benchmarks.Measurements;
import io.piececast.benchmarks.Payload;
import io.piececast.benchmarks.Payloads;
import io.piececast.benchmarks.PiececastCluster;
import io.piececast.benchmarks.Sample;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the receivers of one host hold for a value: their heaps, their stores' memory, and the store's files. */
final class MemoryUsageCase {
    static final String HEAP_EACH = "heap_each_MiB";
    static final String TOTAL = "in_all_MiB";
    /** Memory is measured this long after the last read, since pieces stay until the swarm has settled. */
    private static final Duration SETTLE_DELAY = Duration.ofSeconds(5);

    private MemoryUsageCase() {}

    /** Starts new JVMs, so that the buffers which a first large value makes them keep are counted too. */
    static Sample measure(BenchmarkSession session, Payload payload) {
        session.close();
        BenchmarkCluster cluster = session.getCluster();
        Measurements.measureHealthy(session, Payloads.KIB_1);
        Measurements.prepare(cluster, payload);
        List<Long> before = cluster.measureLiveHeaps();
        cluster.transfer();
        cluster.verify(0);
        Uninterruptibles.sleepUninterruptibly(SETTLE_DELAY);
        List<Long> after = cluster.measureLiveHeaps();
        var heaps = IntStream.range(1, after.size())
                .mapToLong(host -> after.get(host) - before.get(host))
                .summaryStatistics();
        long pieceBytes = 0;
        long fileBytes = 0;
        if (cluster instanceof PiececastCluster piececast) {
            for (long storeBytes :
                    PiececastCluster.callOnEach(piececast.getReceivers(), MemoryUsageCase::getStoreMemoryBytes)) {
                pieceBytes += storeBytes;
            }
            fileBytes = getTotalFileSize(
                    Path.of(requireNonNull(session.getHosts().getSettings(1).get("piececast.store.dir"))));
        }
        cluster.destroy();
        return new Sample()
                .with(HEAP_EACH, heaps.getMax() / MIB)
                .with("pieces_MiB", pieceBytes / MIB)
                .with("files_MiB", fileBytes / MIB)
                .with(TOTAL, (heaps.getSum() + pieceBytes + fileBytes) / MIB);
    }

    private static long getStoreMemoryBytes() {
        return requireNonNull(ManagerProbe.getManager().counters().get(Counter.STORE_MEMORY_BYTES));
    }

    private static long getTotalFileSize(Path directory) {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.map(Path::toFile)
                    .filter(File::isFile)
                    .mapToLong(File::length)
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
