package io.piececast.benchmarks.files;

import io.piececast.benchmarks.BenchmarkOptions;
import io.piececast.benchmarks.BenchmarkReport;
import io.piececast.benchmarks.BenchmarkSession;
import io.piececast.benchmarks.CaseRunner;
import io.piececast.benchmarks.Commands;
import io.piececast.benchmarks.Hosts;
import io.piececast.benchmarks.LauncherCommands;
import io.piececast.benchmarks.NamespaceNetwork;
import io.piececast.benchmarks.NetworkSpec;
import io.piececast.benchmarks.Phase;
import io.piececast.benchmarks.Sample;
import io.piececast.benchmarks.Suite;
import io.piececast.benchmarks.SystemUnderTest;
import io.piececast.benchmarks.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Measures the update of changed files beside rsync and casync, and the resumption of a download. */
public final class DeltaSuite implements Suite {
    static final String BYTES = "bytes";
    static final String PERCENT = "pct_of_size";
    private static final String COPIES = "copies";
    private static final String EDITS = "delta-edits";
    private static final String INSERTION = "delta-insert";
    private static final String UNCHANGED = "delta-unchanged";
    private static final String FOLLOW = "delta-follow";
    private static final String RESUME = "resume";
    private static final SystemUnderTest RSYNC = SystemUnderTest.named("rsync");
    private static final SystemUnderTest CASYNC = SystemUnderTest.named("casync");
    private static final NetworkSpec ONE_HOST = new NetworkSpec(1, 400);
    private static final NetworkSpec EIGHT_HOSTS = new NetworkSpec(8, 400);
    private static final int RESUME_MEBIBYTES = 256;

    @Override
    public Map<String, String> describeCases() {
        Map<String, String> cases = new LinkedHashMap<>();
        cases.put(
                EDITS,
                "the bytes of get --force after 100 small edits of the JDK's lib/modules, beside rsync and casync");
        cases.put(INSERTION, "the same after 4 KiB were inserted at its front");
        cases.put(UNCHANGED, "the same for the JDK's lib directory, unchanged");
        cases.put(FOLLOW, "the time of those 100 edits by get --follow, " + EIGHT_HOSTS + ", beside parallel rsyncs");
        cases.put(RESUME, "the bytes of a get of 256 MiB that is killed at half, and run again against a new send");
        return cases;
    }

    @Override
    public List<SystemUnderTest> getContenders() {
        return List.of(RSYNC, CASYNC);
    }

    @Override
    public void run(Set<String> selectedCases, BenchmarkOptions options, BenchmarkReport report) {
        if (!NamespaceNetwork.isSupported(report)) {
            return;
        }
        LauncherCommands.runSubcommand("warm-up");
        List<String> flags = options.getPiececastFlags();
        for (String name : selectedCases) {
            switch (name) {
                case EDITS -> {
                    measureBytes(name, SourceChange.EDITS, flags, report);
                    double ratio = getFirst(report, name, SystemUnderTest.PIECECAST, BYTES)
                            / getFirst(report, name, CASYNC, BYTES);
                    report.addMaxTarget(name, "bytes over casync's", ratio, 0.5, "x");
                }
                case INSERTION, UNCHANGED -> {
                    measureBytes(
                            name, name.equals(INSERTION) ? SourceChange.INSERTION : SourceChange.NONE, flags, report);
                    report.addMaxTarget(
                            name,
                            "bytes over the size",
                            getFirst(report, name, SystemUnderTest.PIECECAST, PERCENT),
                            0.2,
                            "%");
                }
                case FOLLOW -> measureFollow(flags, report);
                default -> {
                    Workload<BenchmarkSession> workload =
                            Workload.firstOnly(name, session -> resume(session.getHosts(), flags));
                    CaseRunner.run(ONE_HOST, SystemUnderTest.PIECECAST, List.of(workload), report);
                    report.addMaxTarget(
                            name,
                            "copies received",
                            getFirst(report, name, SystemUnderTest.PIECECAST, COPIES),
                            1.05,
                            "");
                }
            }
        }
    }

    private static void measureBytes(String name, SourceChange change, List<String> flags, BenchmarkReport report) {
        List<Workload<Mirror>> update = List.of(Workload.firstOnly(name, Mirror::measureUpdate));
        CaseRunner.run(
                ONE_HOST,
                SystemUnderTest.PIECECAST,
                session -> new GetMirror(session.getHosts(), change, flags),
                update,
                report);
        CaseRunner.run(ONE_HOST, RSYNC, session -> new RsyncMirror(session.getHosts(), change), update, report);
        Workload<BenchmarkSession> chunking = Workload.firstOnly(
                name, session -> measureCasync(session.getHosts().getDirectory(), change));
        CaseRunner.run(new NetworkSpec(0, 0), CASYNC, List.of(chunking), report);
        report.addNote("`" + name + "`, bytes: "
                + Stream.of(SystemUnderTest.PIECECAST, RSYNC, CASYNC)
                        .map(contender -> contender + " " + Sample.format(getFirst(report, name, contender, BYTES)))
                        .collect(Collectors.joining(", ")));
    }

    private static void measureFollow(List<String> flags, BenchmarkReport report) {
        List<Workload<Mirror>> update = List.of(Workload.of(FOLLOW, 2, 5, Mirror::measureUpdate));
        CaseRunner.run(
                EIGHT_HOSTS,
                SystemUnderTest.PIECECAST,
                session -> new FollowMirror(session.getHosts(), SourceChange.EDITS, flags),
                update,
                report);
        CaseRunner.run(
                EIGHT_HOSTS, RSYNC, session -> new RsyncMirror(session.getHosts(), SourceChange.EDITS), update, report);
        for (Phase phase : List.of(Phase.FIRST, Phase.WARM)) {
            double ratio = report.getSeconds(FOLLOW, RSYNC, phase)
                    / report.getSeconds(FOLLOW, SystemUnderTest.PIECECAST, phase);
            report.addMinTarget(FOLLOW, "sooner than rsync, " + phase, ratio, 3, "x");
        }
    }

    /** Counts what a client would download: the new index and the new chunks, with no network's headers. */
    private static Sample measureCasync(Path directory, SourceChange change) {
        Path source = change.createSource(directory);
        Path store = directory.resolve("chunks");
        String extension = Files.isDirectory(source) ? ".caidx" : ".caibx";
        Commands.run(
                "casync",
                "make",
                "--store=" + store,
                directory.resolve("old" + extension).toString(),
                source.toString());
        long oldBytes = Mirror.sumSizes(store);
        change.prepare(source, 1).run();
        Path index = directory.resolve("new" + extension);
        Commands.run("casync", "make", "--store=" + store, index.toString(), source.toString());
        return new Sample().with(BYTES, (double) (Mirror.sumSizes(store) - oldBytes + Mirror.sumSizes(index)));
    }

    /** The count includes the headers of the packets, and so is compared with that of a download that is not interrupted. */
    private static Sample resume(Hosts hosts, List<String> flags) {
        Path file = FileSuite.writeRandomFile(hosts.getDirectory().resolve("model.bin"), RESUME_MEBIBYTES);
        long wholeBytes = download(hosts, flags, file, "whole", Long.MAX_VALUE);
        long resumedBytes = download(hosts, flags, file, "resumed", wholeBytes / 2)
                + download(hosts, flags, file, "resumed", Long.MAX_VALUE);
        FileTransferRun.checkCopy(file, hosts.getDirectory().resolve("resumed"));
        return new Sample().with(COPIES, (double) resumedBytes / wholeBytes);
    }

    /** Returns the bytes that have crossed the link. The receiver is killed after {@code maxBytes}. */
    private static long download(Hosts hosts, List<String> flags, Path file, String copyName, long maxBytes) {
        long bytesBefore = Mirror.readTrafficBytes(hosts);
        try (Program sender = Program.startPiececast(hosts, 0, flags, "send", file.toString());
                Program receiver = Program.startPiececast(hosts, 1, flags, "get", sender.awaitLine(), copyName)) {
            if (maxBytes == Long.MAX_VALUE) {
                receiver.awaitSuccess();
            }
            while (maxBytes < Long.MAX_VALUE
                    && receiver.isAlive()
                    && Mirror.readTrafficBytes(hosts) - bytesBefore < maxBytes) {
                Thread.onSpinWait();
            }
            receiver.kill();
        }
        return Mirror.readTrafficBytes(hosts) - bytesBefore;
    }

    private static double getFirst(BenchmarkReport report, String name, SystemUnderTest contender, String metric) {
        return report.getMedian(name, contender, Phase.FIRST, metric);
    }
}
