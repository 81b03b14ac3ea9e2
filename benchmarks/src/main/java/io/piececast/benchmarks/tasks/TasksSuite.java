package io.piececast.benchmarks.tasks;

import io.piececast.benchmarks.BenchmarkOptions;
import io.piececast.benchmarks.BenchmarkReport;
import io.piececast.benchmarks.BenchmarkSession;
import io.piececast.benchmarks.CaseRunner;
import io.piececast.benchmarks.ChildJvm;
import io.piececast.benchmarks.Hosts;
import io.piececast.benchmarks.NetworkSpec;
import io.piececast.benchmarks.Phase;
import io.piececast.benchmarks.Sample;
import io.piececast.benchmarks.SparkLocalCluster;
import io.piececast.benchmarks.Suite;
import io.piececast.benchmarks.SystemUnderTest;
import io.piececast.benchmarks.Workload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Times the same three jobs on four workers of each engine. Each clock runs in that engine's driver. */
public final class TasksSuite implements Suite {
    private static final String START = "tasks-start";
    private static final String EMPTY = "tasks-empty";
    private static final String MANY = "tasks-many";
    private static final int WORKER_COUNT = NetworkSpec.LOOPBACK.receiverCount();
    private static final int JOBS_PER_REPEAT = 100;
    private static final int MANY_TASK_COUNT = 10_000;

    @Override
    public Map<String, String> describeCases() {
        Map<String, String> cases = new LinkedHashMap<>();
        cases.put(START, "in a new driver JVM, from starting 4 workers to the first job's result");
        cases.put(EMPTY, "a job of 4 tasks that do next to nothing, on warm workers");
        cases.put(MANY, "a job of 10,000 small tasks, on warm workers");
        return cases;
    }

    @Override
    public void run(Set<String> selectedCases, BenchmarkOptions options, BenchmarkReport report) {
        for (SystemUnderTest contender : List.of(SystemUnderTest.PIECECAST, SystemUnderTest.SPARK)) {
            for (String name : describeCases().keySet()) {
                if (selectedCases.contains(name)) {
                    runCase(name, contender, options, report);
                }
            }
        }
        addTarget(report, START, Phase.FIRST, "start to first result", 5);
        addTarget(report, EMPTY, Phase.WARM, "a warm empty job", 5);
        addTarget(report, MANY, Phase.WARM, "10,000 small tasks", 3);
    }

    private static void runCase(
            String name, SystemUnderTest contender, BenchmarkOptions options, BenchmarkReport report) {
        TaskDriver driver = contender.equals(SystemUnderTest.SPARK) ? new SparkTasks() : new LocalTasks();
        Workload<ChildJvm> workload = switch (name) {
            case START -> Workload.firstOnly(name, jvm -> toSample(jvm.call(() -> driver.timeStart(WORKER_COUNT))));
            case EMPTY ->
                Workload.warmOnly(
                        name, 10, 5, jvm -> toSample(jvm.call(() -> driver.timeJobs(JOBS_PER_REPEAT, WORKER_COUNT))));
            default ->
                Workload.warmOnly(name, 2, 3, jvm -> toSample(jvm.call(() -> driver.timeJobs(1, MANY_TASK_COUNT))));
        };
        Function<BenchmarkSession, ChildJvm> setup = session -> {
            ChildJvm jvm = launchDriver(session.getHosts(), contender, options);
            if (!name.equals(START)) {
                jvm.run(() -> {
                    driver.start(WORKER_COUNT);
                    driver.awaitWorkers(WORKER_COUNT);
                });
            }
            return jvm;
        };
        CaseRunner.run(NetworkSpec.LOOPBACK, contender, setup, List.of(workload), report);
    }

    private static ChildJvm launchDriver(Hosts hosts, SystemUnderTest contender, BenchmarkOptions options) {
        return contender.equals(SystemUnderTest.SPARK)
                ? SparkLocalCluster.launchDriver(hosts, contender)
                : hosts.launchJvm(0, "driver", options.getPiececastFlags());
    }

    private static Sample toSample(double seconds) {
        return new Sample().with(Sample.SECONDS, seconds);
    }

    private static void addTarget(BenchmarkReport report, String name, Phase phase, String description, double factor) {
        double speedUp = report.getSeconds(name, SystemUnderTest.SPARK, phase)
                / report.getSeconds(name, SystemUnderTest.PIECECAST, phase);
        report.addMinTarget(name, description + ", faster than Spark", speedUp, factor, "x");
    }
}
