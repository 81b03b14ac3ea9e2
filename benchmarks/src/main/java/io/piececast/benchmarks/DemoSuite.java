package io.piececast.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Times {@code piececast demo} from the start of its process to its exit. */
public final class DemoSuite implements Suite {
    private static final String DEMO = "demo";
    private static final int TIMEOUT_SECONDS = 180;

    /** 40% below the 6 s of the first release. */
    private static final double TARGET_SECONDS = 3.6;

    @Override
    public Map<String, String> describeCases() {
        return Map.of(DEMO, "piececast demo with its defaults, from its start to its exit");
    }

    @Override
    public void run(Set<String> selectedCases, BenchmarkOptions options, BenchmarkReport report) {
        Workload<BenchmarkSession> workload =
                Workload.firstOnly(DEMO, session -> timeDemo(session.getHosts(), options));
        CaseRunner.run(NetworkSpec.LOOPBACK, SystemUnderTest.PIECECAST, List.of(workload), report);
        report.addMaxTarget(
                DEMO,
                "wall time",
                report.getSeconds(DEMO, SystemUnderTest.PIECECAST, Phase.FIRST),
                TARGET_SECONDS,
                "s");
    }

    private static Sample timeDemo(Hosts hosts, BenchmarkOptions options) {
        // Builds a stale checkout before the clock starts.
        LauncherCommands.runSubcommand("classpath");
        Measurements.sampleCpuPercent();
        long startNanos = System.nanoTime();
        Process process = hosts.startProcess(
                0,
                LauncherCommands.buildCommand(DEMO),
                builder -> builder.redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .environment()
                        .putAll(LauncherCommands.buildEnvironment(DEMO, options.getPiececastFlags())));
        int exitStatus = process.onExit()
                .orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join()
                .exitValue();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        // The demo checks each receiver's SHA-256, and fails on a mismatch.
        if (exitStatus != 0) {
            throw new IllegalStateException("piececast demo exited with status " + exitStatus);
        }
        return new Sample().with(Sample.SECONDS, seconds).with("cpu_pct", Measurements.sampleCpuPercent());
    }
}
