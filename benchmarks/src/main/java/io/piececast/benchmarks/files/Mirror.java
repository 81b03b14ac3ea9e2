package io.piececast.benchmarks.files;

import io.piececast.benchmarks.Commands;
import io.piececast.benchmarks.Hosts;
import io.piececast.benchmarks.Measurements;
import io.piececast.benchmarks.NamespaceNetwork;
import io.piececast.benchmarks.Sample;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Copies of one source from host 0, one on each other host, which a tool keeps up to date. */
abstract class Mirror {
    final Hosts hosts;
    final Path source;
    private final SourceChange change;
    private int updateCount;

    /** Every host starts with an equal copy. */
    Mirror(Hosts hosts, SourceChange change) {
        this.hosts = hosts;
        this.change = change;
        this.source = change.createSource(createDirectory("source"));
        for (int host = 1; host <= hosts.getNetwork().receiverCount(); host++) {
            Commands.run(
                    "cp",
                    "-Rp",
                    source.toString(),
                    createDirectory("copy" + host).toString());
        }
    }

    /** Returns once every copy has the source's new content. */
    abstract void update();

    /** Changes the source, and measures the update. */
    final Sample measureUpdate() {
        Runnable rename = change.prepare(source, ++updateCount);
        // The writing of the source and the first copies is not to be on any contender's clock.
        Commands.run("sync", "--file-system", source.toString());
        long bytesBefore = readTrafficBytes(hosts);
        Measurements.sampleCpuPercent();
        long startNanos = System.nanoTime();
        rename.run();
        update();
        Sample sample = new Sample()
                .with(Sample.SECONDS, (System.nanoTime() - startNanos) / 1e9)
                .with("cpu_pct", Measurements.sampleCpuPercent())
                .with(DeltaSuite.BYTES, (double) (readTrafficBytes(hosts) - bytesBefore));
        streamReceivers().forEach(host -> FileTransferRun.checkCopy(source, getCopy(host)));
        return sample.with(DeltaSuite.PERCENT, 100 * sample.get(DeltaSuite.BYTES) / sumSizes(source));
    }

    /** Returns what has crossed host 1's link in both directions, headers included. */
    static long readTrafficBytes(Hosts hosts) {
        NamespaceNetwork.Traffic traffic = hosts.getNamespaces().readTraffic();
        return traffic.sent().getOrDefault(1, 0L) + traffic.received().getOrDefault(1, 0L);
    }

    static long sumSizes(Path root) {
        try (Stream<Path> entries = Files.walk(root)) {
            return entries.filter(Files::isRegularFile)
                    .mapToLong(entry -> entry.toFile().length())
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    final IntStream streamReceivers() {
        return IntStream.rangeClosed(1, hosts.getNetwork().receiverCount());
    }

    final Path getCopy(int host) {
        return hosts.getDirectory().resolve("copy" + host).resolve(source.getFileName());
    }

    private Path createDirectory(String name) {
        try {
            return Files.createDirectory(hosts.getDirectory().resolve(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
