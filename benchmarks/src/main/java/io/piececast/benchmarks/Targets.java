package io.piececast.benchmarks;

import static io.piececast.benchmarks.SystemUnderTest.AERON;
import static io.piececast.benchmarks.SystemUnderTest.FORY;
import static io.piececast.benchmarks.SystemUnderTest.PIECECAST;
import static io.piececast.benchmarks.SystemUnderTest.SPARK;

import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What the cases of {@link BroadcastSuite} should reach. */
final class Targets {
    /** The cases that are compared with the healthy time of {@code bytes}, or need the JVMs that it has warmed. */
    static final Set<String> RELATIVE_TO_BYTES =
            Set.of("cold", "frozen", "killed", "slow-link", "staggered", "origin-late");

    private static final int RECEIVER_COUNT = BroadcastSuite.EIGHT_HOSTS.receiverCount();

    /** 40% below the 2.3 s of the first release. */
    private static final double RECEIVER_CPU_SECONDS = 1.38;

    private final BenchmarkReport report;

    Targets(BenchmarkReport report) {
        this.report = report;
    }

    void addAll() {
        addFirstBroadcast();
        addWarmFloorTargets("bytes", BroadcastSuite.EIGHT_HOSTS, Payloads.MIB_128, 1.08);
        addWarmFloorTargets("hosts-16", BroadcastSuite.SIXTEEN_HOSTS, Payloads.MIB_128, 1.15);
        addWarmFloorTargets("hosts-32", BroadcastSuite.THIRTY_TWO_HOSTS, Payloads.MIB_32, 1.15);
        double healthySeconds = getSeconds("bytes", PIECECAST);
        double strings = getSeconds("strings", SPARK) / getSeconds("strings", PIECECAST);
        report.addMinTarget("strings", "speed over default Spark", strings, 2, "x");
        addSpeedUpTarget("loop-bytes", PIECECAST, 2.5);
        report.addMaxTarget("small", "warm time", 1000 * getSeconds("small", PIECECAST), 0.5, "ms");
        report.addExactTarget("round-trips", "round trips of a small read", "round_trips", 1);
        report.addMaxTarget(
                "cold", "time beyond warm", report.getSeconds("cold", PIECECAST, Phase.FIRST) - healthySeconds, 2, "s");
        report.addMaxTarget("heap", "a receiver's heap over the array", getMetric("heap", "receiver_x"), 1.05, "x");
        report.addMaxTarget("heap", "the origin's heap over the array", getMetric("heap", "origin_x"), 0.01, "x");
        if (!Double.isNaN(getMetric("heap", "receiver_x") + report.getMedian("heap", SPARK, "receiver_x"))) {
            report.addNote("`heap`: default Spark retains %s x the array on an executor, and %s x on the driver."
                    .formatted(
                            Sample.format(report.getMedian("heap", SPARK, "receiver_x")),
                            Sample.format(report.getMedian("heap", SPARK, "origin_x"))));
        }

        report.addMaxTarget(
                "bytes", "Aeron's time over Netty's", getSeconds("bytes", AERON) / healthySeconds, 1.25, "x");
        addSpeedUpTarget("loop-strings", FORY, 1);
        addSpeedUpTarget("loop-pojos", FORY, 1);
        addSpeedUpTarget("strings", FORY, 3);

        addFaults(healthySeconds);
    }

    private void addFirstBroadcast() {
        addFloorTarget("bytes", Phase.FIRST, BroadcastSuite.EIGHT_HOSTS, Payloads.MIB_128, 1.8);
        addFloorTarget("bytes", Phase.SECOND, BroadcastSuite.EIGHT_HOSTS, Payloads.MIB_128, 1.2);
        double cpuSeconds = report.getMedian("bytes", PIECECAST, Phase.FIRST, PiececastCluster.FIRST_CPU);
        report.addMaxTarget(
                "bytes", "a receiver's CPU for open() and its first value", cpuSeconds, RECEIVER_CPU_SECONDS, "s");
        double slowdown = report.getSeconds("bytes", SystemUnderTest.NO_FLAGS, Phase.FIRST)
                / report.getSeconds("bytes", PIECECAST, Phase.FIRST);
        report.addMaxTarget("bytes", "first time with no JVM flag, over that with native access", slowdown, 1.3, "x");
    }

    private void addFaults(double healthySeconds) {
        for (String name : List.of("frozen", "killed", "slow-link")) {
            report.addMaxTarget(
                    name, "the others' time over healthy", getSeconds(name, PIECECAST) / healthySeconds, 1.15, "x");
        }
        report.addExactTarget("frozen", "receivers that finish, the thawed one too", "finished", RECEIVER_COUNT);
        report.addMaxTarget(
                "staggered", "slowest read over healthy", getMetric("staggered", "read_s") / healthySeconds, 1.3, "x");
        report.addMaxTarget("staggered", "copies from the origin", getMetric("staggered", "copies"), 1.3, "");
        report.addExactTarget("origin-late", "receivers that finish", "finished", RECEIVER_COUNT);

        double allowed = getMetric("origin-early", "stall_timeout_s");
        report.addMaxTarget(
                "origin-early", "the last failure", getMetric("origin-early", "failed_after_s"), allowed, "s");
        report.addExactTarget("origin-early", "errors that name the origin", "name_origin", RECEIVER_COUNT);
        report.addExactTarget("origin-early", "later calls that try again", "try_again", RECEIVER_COUNT);
        report.addExactTarget("isolated", "receivers that finish", "finished", RECEIVER_COUNT);
        report.addExactTarget("isolated", "receivers that log one line", "log_one_line", RECEIVER_COUNT);
    }

    private void addWarmFloorTargets(String name, NetworkSpec network, Payloads payload, double limit) {
        addFloorTarget(name, Phase.WARM, network, payload, limit);
        report.addMaxTarget(name, "copies from the origin", getMetric(name, "copies"), 1.1, "");
    }

    private void addFloorTarget(String name, Phase phase, NetworkSpec network, Payloads payload, double limit) {
        double floor = network.getMinTransferSeconds(payload.size);
        String description = String.format(Locale.ROOT, "%s time over the floor of %.2f s", phase, floor);
        report.addMaxTarget(name, description, report.getSeconds(name, PIECECAST, phase) / floor, limit, "x");
    }

    /** Tuned is the fastest of Spark's settings that ran, given that a tuned one did. */
    private void addSpeedUpTarget(String name, SystemUnderTest contender, double factor) {
        double tuned = report.getTunedSparkSeconds(name);
        double best = getSeconds(name, SPARK) < tuned ? getSeconds(name, SPARK) : tuned;
        String description = (contender.equals(FORY) ? "with Fory, " : "") + "speed over tuned Spark";
        report.addMinTarget(name, description, best / getSeconds(name, contender), factor, "x");
    }

    private double getSeconds(String name, SystemUnderTest contender) {
        return report.getMedian(name, contender, Sample.SECONDS);
    }

    private double getMetric(String name, String metric) {
        return report.getMedian(name, PIECECAST, metric);
    }
}
