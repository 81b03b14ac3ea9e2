package io.piececast.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs one contender's cases on one network: each case in its own sets of new JVMs, and then the warm repeats of all
 * cases in one set. That set is the last of the first warm case, whose broadcasts so far count as warm-ups.
 *
 * @param <S> the state of one set of JVMs
 */
public final class CaseRunner<S> {
    private final BenchmarkSession session;
    private final Function<BenchmarkSession, S> setup;
    private final BenchmarkOptions options;
    private final BenchmarkReport report;

    private @Nullable S state;
    private boolean warmed;

    /** The measurements that count against the current case's warm-up limit. */
    private int warmupCount;

    /** By {@link System#nanoTime}, when the first of those started. */
    private long warmupStartNanos;

    private CaseRunner(BenchmarkSession session, Function<BenchmarkSession, S> setup, BenchmarkReport report) {
        this.session = session;
        this.setup = setup;
        this.options = report.getOptions();
        this.report = report;
    }

    /** Runs workloads that need only a session. */
    public static void run(
            NetworkSpec network,
            SystemUnderTest contender,
            List<Workload<BenchmarkSession>> workloads,
            BenchmarkReport report) {
        run(network, contender, session -> session, workloads, report);
    }

    /**
     * Runs the workloads, unless the command line excludes the contender. Failures go into the report.
     *
     * @param setup creates the state of each set of JVMs, untimed
     */
    public static <S> void run(
            NetworkSpec network,
            SystemUnderTest contender,
            Function<BenchmarkSession, S> setup,
            List<Workload<S>> workloads,
            BenchmarkReport report) {
        if (report.getOptions().includes(contender)) {
            try (BenchmarkSession session = new BenchmarkSession(network, contender, report.getOptions())) {
                new CaseRunner<>(session, setup, report).runAll(workloads);
            }
        }
    }

    private void runAll(List<Workload<S>> workloads) {
        List<Workload<S>> warmWorkloads = workloads.stream()
                .filter(workload -> workload.warmPlan() != null && options.includesWarm())
                .toList();
        Workload<S> firstWarmWorkload = warmWorkloads.isEmpty() ? null : warmWorkloads.getFirst();
        for (Workload<S> workload : workloads) {
            if (!workload.equals(firstWarmWorkload)) {
                runSets(workload);
                closeJvms();
            }
        }
        if (firstWarmWorkload != null) {
            runSets(firstWarmWorkload);
        }
        warmWorkloads.forEach(this::runWarm);
    }

    private void runSets(Workload<S> workload) {
        List<Function<S, Sample>> measurements = workload.initialMeasurements();
        List<Phase> phases = List.of(Phase.FIRST, Phase.SECOND).subList(0, measurements.size());
        try {
            for (int set = 0; set < options.getSetCount() && !phases.isEmpty(); set++) {
                closeJvms();
                for (int i = 0; i < phases.size(); i++) {
                    report.add(workload.name(), session.getContender(), phases.get(i), warmUp(measurements.get(i)));
                }
                workload.verification().accept(getState());
            }
        } catch (RuntimeException e) {
            report.addFailure(workload.name(), session.getContender(), phases, e);
            closeJvms();
        }
    }

    private void runWarm(Workload<S> workload) {
        Workload.WarmPlan<S> plan = requireNonNull(workload.warmPlan());
        SystemUnderTest contender = session.getContender();
        try {
            RepeatLimit warmups = options.getWarmupLimit(warmed ? plan.warmups() : plan.newJvmWarmups());
            if (warmupCount > warmups.count()) {
                // The last set has made more broadcasts than the limit allows.
                closeJvms();
            }
            while (warmups.allowsRepeat(warmupCount, getSecondsSince(warmupStartNanos))) {
                report.printWarmup(workload.name(), contender, warmUp(plan.measurement()));
            }
            RepeatLimit repeats = options.getRepeatLimit(plan.repeats());
            S jvms = getState();
            long startNanos = System.nanoTime();
            for (int count = 0; repeats.allowsRepeat(count, getSecondsSince(startNanos)); count++) {
                report.add(
                        workload.name(),
                        contender,
                        Phase.WARM,
                        plan.measurement().apply(jvms));
            }
            workload.verification().accept(jvms);
            warmed = true;
            warmupCount = 0;
        } catch (RuntimeException e) {
            report.addFailure(workload.name(), contender, List.of(Phase.WARM), e);
            closeJvms();
        }
    }

    /** Takes a sample that counts against the warm-up limit. */
    private Sample warmUp(Function<S, Sample> measurement) {
        S jvms = getState();
        if (warmupCount++ == 0) {
            warmupStartNanos = System.nanoTime();
        }
        return measurement.apply(jvms);
    }

    private S getState() {
        if (state == null) {
            state = setup.apply(session);
        }
        return state;
    }

    private void closeJvms() {
        session.close();
        state = null;
        warmed = false;
        warmupCount = 0;
    }

    private static double getSecondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }
}
