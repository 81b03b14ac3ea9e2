package io.piececast.benchmarks.files;

import io.piececast.benchmarks.Hosts;
import io.piececast.benchmarks.Measurements;
import io.piececast.benchmarks.Sample;
import io.piececast.spi.HostFolder;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One timed transfer of a file from host 0 to every other host, by programs that start for it. */
abstract class FileTransferRun {
    private static final long DISK_SAMPLE_MILLIS = 100;

    final Hosts hosts;
    final Path file;

    FileTransferRun(Hosts hosts, Path file) {
        this.hosts = hosts;
        this.file = file;
    }

    /** Runs the untimed setup. */
    void prepare() throws IOException {}

    abstract Program startSender();

    /** Returns the token or torrent path as soon as receivers can be started. */
    abstract String awaitDescriptor(Program sender);

    /** Starts a program that prints the copy's path once the whole file is stored in {@code outputDirectory}. */
    abstract Program startReceiver(int host, String descriptor, Path outputDirectory);

    final Sample run() {
        List<Path> outputDirectories = IntStream.rangeClosed(
                        1, hosts.getNetwork().receiverCount())
                .mapToObj(host -> hosts.getDirectory().resolve("received" + host))
                .toList();
        List<Program> programs = new ArrayList<>();
        try (ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor()) {
            for (Path outputDirectory : outputDirectories) {
                Files.createDirectory(outputDirectory);
            }
            prepare();
            Measurements.sampleCpuPercent();
            long startNanos = System.nanoTime();
            programs.add(startSender());
            String descriptor = awaitDescriptor(programs.getFirst());
            long readyNanos = System.nanoTime();
            File fileSystem = hosts.getDirectory().toFile();
            long initialFreeBytes = fileSystem.getFreeSpace();
            LongAccumulator minFreeBytes = new LongAccumulator(Math::min, initialFreeBytes);
            var _ = sampler.scheduleAtFixedRate(
                    () -> minFreeBytes.accumulate(fileSystem.getFreeSpace()),
                    0,
                    DISK_SAMPLE_MILLIS,
                    TimeUnit.MILLISECONDS);
            for (int i = 0; i < outputDirectories.size(); i++) {
                programs.add(startReceiver(i + 1, descriptor, outputDirectories.get(i)));
            }
            for (Program receiver : programs.subList(1, programs.size())) {
                var _ = receiver.awaitLine(line -> line.endsWith(String.valueOf(file.getFileName())));
            }
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            minFreeBytes.accumulate(fileSystem.getFreeSpace());
            Sample sample = new Sample()
                    .with(Sample.SECONDS, seconds)
                    .with("cpu_pct", Measurements.sampleCpuPercent())
                    .with(
                            "most_cpu_s",
                            programs.stream()
                                    .mapToDouble(Program::getCpuSeconds)
                                    .filter(Double::isFinite)
                                    .max()
                                    .orElse(Double.NaN))
                    .with("sender_ready_s", (readyNanos - startNanos) / 1e9)
                    .with(
                            FileSuite.PEAK_DISK,
                            (double) (initialFreeBytes - minFreeBytes.get())
                                    / outputDirectories.size()
                                    / Files.size(file))
                    .with(FileSuite.OVER_FLOOR, seconds / hosts.getNetwork().getMinTransferSeconds(Files.size(file)));
            programs.reversed().forEach(Program::close);
            outputDirectories.forEach(outputDirectory -> checkCopy(file, outputDirectory.resolve(file.getFileName())));
            return sample;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            programs.forEach(Program::close);
            outputDirectories.forEach(HostFolder::deleteTree);
        }
    }

    /** Throws unless each regular file of {@code source} has an equal one in {@code copy}. */
    static void checkCopy(Path source, Path copy) {
        try (Stream<Path> entries = Files.walk(source)) {
            for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                Path copied = copy.resolve(source.relativize(entry));
                if (Files.mismatch(entry, copied) >= 0) {
                    throw new IllegalStateException("The copy " + copied + " differs");
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
