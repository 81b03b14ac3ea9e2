package io.piececast.benchmarks.files;

import io.piececast.benchmarks.BenchmarkOptions;
import io.piececast.benchmarks.BenchmarkReport;
import io.piececast.benchmarks.BenchmarkSession;
import io.piececast.benchmarks.CaseRunner;
import io.piececast.benchmarks.Commands;
import io.piececast.benchmarks.Measurements;
import io.piececast.benchmarks.NamespaceNetwork;
import io.piececast.benchmarks.NetworkSpec;
import io.piececast.benchmarks.Phase;
import io.piececast.benchmarks.Sample;
import io.piececast.benchmarks.Suite;
import io.piececast.benchmarks.SystemUnderTest;
import io.piececast.benchmarks.Workload;
import io.piececast.spi.HostFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Stream;

/** Times {@code send} and {@code get} compared with BitTorrent, and a directory of small files compared with {@code cp -r}. */
public final class FileSuite implements Suite {
    static final String OVER_FLOOR = "x_floor";

    static final String PEAK_DISK = "x_disk";
    private static final String SEND = "send-get";
    private static final String SEND_SMALL = "send-get-64m";
    private static final String SCALE = "send-get-scale";
    private static final String SMALL_FILES = "small-files";
    private static final SystemUnderTest ARIA2 = SystemUnderTest.named("aria2");
    private static final SystemUnderTest CP = SystemUnderTest.named("cp");
    private static final NetworkSpec SHAPED = new NetworkSpec(8, 400);
    private static final SmallFiles TREE = new SmallFiles(20_000);
    private static final int MIB = 1 << 20;

    @Override
    public Map<String, String> describeCases() {
        Map<String, String> cases = new LinkedHashMap<>();
        cases.put(SEND, "piececast send and get of 1 GiB, " + SHAPED + ", JVM start included, beside aria2c");
        cases.put(SEND_SMALL, "the same with 64 MiB, where starting the JVMs is most of the time");
        cases.put(SCALE, "send and get of 1 and 10 GiB on loopback, with heaps of 128 MiB");
        cases.put(SMALL_FILES, "a directory of 20,000 small files to a JVM of the same host, beside cp -r");
        return cases;
    }

    @Override
    public List<SystemUnderTest> getContenders() {
        return List.of(ARIA2, CP);
    }

    @Override
    public void run(Set<String> selectedCases, BenchmarkOptions options, BenchmarkReport report) {
        if (selectedCases.contains(SEND)) {
            runFileTransfers(SEND, 1024, options, report);
            double overFloor = report.getMedian(SEND, SystemUnderTest.PIECECAST, Phase.FIRST, OVER_FLOOR);
            report.addMaxTarget(SEND, "time over the floor", overFloor, 1.2, "x");
            double peakDisk = report.getMedian(SEND, SystemUnderTest.PIECECAST, Phase.FIRST, PEAK_DISK);
            report.addMaxTarget(SEND, "a receiver's peak disk over the size", peakDisk, 1.1, "x");
            report.addMinTarget(
                    SEND,
                    "speed over aria2c's",
                    getTimeRatio(report, SEND, Phase.FIRST, ARIA2, SystemUnderTest.PIECECAST),
                    1,
                    "x");
        }
        if (selectedCases.contains(SEND_SMALL)) {
            runFileTransfers(SEND_SMALL, 64, options, report);
        }
        if (selectedCases.contains(SCALE)) {
            double ratio = measureWithSmallHeap(10, options, report) / measureWithSmallHeap(1, options, report) / 10;
            report.addMaxTarget(SCALE + "-10g", "time for each GiB over that at 1 GiB", ratio, 1, "x");
        }
        if (selectedCases.contains(SMALL_FILES)) {
            copySmallFiles(report);
            report.addMaxTarget(
                    SMALL_FILES,
                    "time over that of cp -r",
                    getTimeRatio(report, SMALL_FILES, Phase.WARM, SystemUnderTest.PIECECAST, CP),
                    2,
                    "x");
        }
    }

    private static void runFileTransfers(String name, int mebibytes, BenchmarkOptions options, BenchmarkReport report) {
        if (!NamespaceNetwork.isSupported(report)) {
            return;
        }
        Function<BenchmarkSession, Path> createFile =
                session -> writeRandomFile(session.getHosts().getDirectory().resolve("model.bin"), mebibytes);
        Workload<BenchmarkSession> sendAndGet = Workload.firstOnly(
                name,
                session -> new SendAndGet(session.getHosts(), createFile.apply(session), options.getPiececastFlags())
                        .run());
        Workload<BenchmarkSession> bitTorrent = Workload.firstOnly(
                name, session -> new BitTorrent(session.getHosts(), createFile.apply(session)).run());
        CaseRunner.run(SHAPED, SystemUnderTest.PIECECAST, List.of(sendAndGet), report);
        CaseRunner.run(SHAPED, ARIA2, List.of(bitTorrent), report);
    }

    /** Returns the median seconds. */
    private static double measureWithSmallHeap(int gibibytes, BenchmarkOptions options, BenchmarkReport report) {
        String name = SCALE + "-" + gibibytes + "g";
        List<String> flags = Stream.concat(Stream.of("-Xmx128m"), options.getPiececastFlags().stream())
                .toList();
        Workload<BenchmarkSession> workload = Workload.firstOnly(name, session -> {
            Path file = writeRandomFile(session.getHosts().getDirectory().resolve("model.bin"), gibibytes << 10);
            return new SendAndGet(session.getHosts(), file, flags).run();
        });
        CaseRunner.run(new NetworkSpec(1, 0).withoutSharing(), SystemUnderTest.PIECECAST, List.of(workload), report);
        return report.getSeconds(name, SystemUnderTest.PIECECAST, Phase.FIRST);
    }

    private static void copySmallFiles(BenchmarkReport report) {
        NetworkSpec network = new NetworkSpec(1, 0);
        Workload<BenchmarkSession> broadcast = Measurements.createHealthyWorkload(SMALL_FILES, 3, 5, TREE);
        Workload<Path> copy =
                Workload.of(SMALL_FILES, 3, 5, source -> measureCp(source, source.resolveSibling("copied")));
        CaseRunner.run(network, SystemUnderTest.PIECECAST, List.of(broadcast), report);
        CaseRunner.run(network, CP, session -> TREE.buildIn(session.getHosts().getDirectory()), List.of(copy), report);
    }

    private static Sample measureCp(Path source, Path copy) {
        long startNanos = System.nanoTime();
        Commands.run("cp", "-r", source.toString(), copy.toString());
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        HostFolder.deleteTree(copy);
        return new Sample().with(Sample.SECONDS, seconds);
    }

    private static double getTimeRatio(
            BenchmarkReport report, String name, Phase phase, SystemUnderTest dividend, SystemUnderTest divisor) {
        return report.getSeconds(name, dividend, phase) / report.getSeconds(name, divisor, phase);
    }

    static Path writeRandomFile(Path file, int mebibytes) {
        SplittableRandom random = new SplittableRandom(mebibytes);
        byte[] chunk = new byte[MIB];
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int i = 0; i < mebibytes; i++) {
                random.nextBytes(chunk);
                out.write(chunk);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return file;
    }
}
