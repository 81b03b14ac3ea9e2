package io.piececast.benchmarks.flink;

import io.piececast.benchmarks.BenchmarkOptions;
import io.piececast.benchmarks.BenchmarkReport;
import io.piececast.benchmarks.BenchmarkSession;
import io.piececast.benchmarks.CaseRunner;
import io.piececast.benchmarks.NetworkSpec;
import io.piececast.benchmarks.Phase;
import io.piececast.benchmarks.Sample;
import io.piececast.benchmarks.Suite;
import io.piececast.benchmarks.SystemUnderTest;
import io.piececast.benchmarks.Workload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A table of a million entries on 2 TaskManagers of 4 slots: as a side input, as broadcast state, and not at all. */
public final class FlinkSuite implements Suite {
    private static final String IN_JAR = "flink";
    private static final String IN_LIB = "flink-lib";
    private static final int ENTRY_COUNT = 1_000_000;
    private static final SystemUnderTest EMPTY = SystemUnderTest.named("flink-empty");
    private static final SystemUnderTest STATE = SystemUnderTest.named("flink-state");

    @Override
    public Map<String, String> describeCases() {
        Map<String, String> cases = new LinkedHashMap<>();
        cases.put(IN_JAR, "A table of 1M entries on 2 TaskManagers of 4 slots, with Piececast in the job's jar");
        cases.put(IN_LIB, "The same, with Piececast in Flink's lib directory");
        return cases;
    }

    @Override
    public List<SystemUnderTest> getContenders() {
        return List.of(EMPTY, STATE);
    }

    @Override
    public void run(Set<String> selectedCases, BenchmarkOptions options, BenchmarkReport report) {
        List<SystemUnderTest> contenders = Stream.of(EMPTY, SystemUnderTest.PIECECAST, STATE)
                .filter(options::includes)
                .toList();
        if (contenders.isEmpty()) {
            return;
        }
        for (String name : selectedCases) {
            Workload<BenchmarkSession> firstJob =
                    Workload.firstOnly(name, session -> measureFirstJob(name, session.getContender(), options));
            for (SystemUnderTest contender : List.of(SystemUnderTest.PIECECAST, STATE)) {
                CaseRunner.run(NetworkSpec.LOOPBACK, contender, List.of(firstJob), report);
            }
            if (options.includesWarm()) {
                runWarm(name, contenders, options, report);
                addTargets(name, report);
            }
        }
    }

    /** The new cluster first runs a job with no table, as Spark's executors run a trivial job. */
    private static Sample measureFirstJob(String name, SystemUnderTest contender, BenchmarkOptions options) {
        try (FlinkBenchmarkProcess process = startCluster(name, options)) {
            process.run(EMPTY);
            return process.run(contender);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Flink itself warms up for several jobs, so the contenders alternate. */
    private static void runWarm(
            String name, List<SystemUnderTest> contenders, BenchmarkOptions options, BenchmarkReport report) {
        try (FlinkBenchmarkProcess process = startCluster(name, options)) {
            for (int round = -options.getWarmupCount(2); round < options.getRepeatCount(3); round++) {
                for (SystemUnderTest contender : contenders) {
                    Sample sample = process.run(contender);
                    if (round < 0) {
                        report.printWarmup(name, contender, sample);
                    } else {
                        report.add(name, contender, Phase.WARM, sample);
                    }
                }
            }
        } catch (IOException | RuntimeException e) {
            contenders.forEach(contender -> report.addFailure(name, contender, List.of(Phase.WARM), e));
        }
    }

    private static FlinkBenchmarkProcess startCluster(String name, BenchmarkOptions options) throws IOException {
        return new FlinkBenchmarkProcess(
                name.equals(IN_LIB) ? "LIB" : "JOB_JAR", ENTRY_COUNT, options.getPiececastFlags());
    }

    private static void addTargets(String name, BenchmarkReport report) {
        report.addMinTarget(
                name,
                "Ready sooner than broadcast state, from the job's submission",
                report.getMedian(name, STATE, Sample.SECONDS)
                        / report.getMedian(name, SystemUnderTest.PIECECAST, Sample.SECONDS),
                5,
                "x");
        double stateMiB = getOverhead(report, name, STATE, "memory_MiB");
        double sideInputMiB = getOverhead(report, name, SystemUnderTest.PIECECAST, "memory_MiB");
        report.addMinTarget(name, "Less memory than broadcast state", stateMiB / sideInputMiB, 10, "x");
        report.addMaxTarget(
                name,
                "A checkpoint, beyond that of the job with no table",
                getOverhead(report, name, SystemUnderTest.PIECECAST, "checkpoint_B"),
                0,
                "B");
        report.addNote(String.format(
                Locale.ROOT,
                "`%s`: in both TaskManagers, a side input adds %.0f MiB of memory (heap, direct, mapped and classes) and"
                        + " broadcast state %.0f MiB. The side input's files, mapped ones included, take %.0f MiB."
                        + " Broadcast state adds %.0f MiB to a checkpoint. Building and publishing the table took %.2f s,"
                        + " before the job.",
                name,
                sideInputMiB,
                stateMiB,
                report.getMedian(name, SystemUnderTest.PIECECAST, "files_MiB"),
                getOverhead(report, name, STATE, "checkpoint_B") / (1 << 20),
                report.getMedian(name, SystemUnderTest.PIECECAST, "publish_s")));
    }

    private static double getOverhead(BenchmarkReport report, String name, SystemUnderTest contender, String metric) {
        return report.getMedian(name, contender, metric) - report.getMedian(name, EMPTY, metric);
    }
}
