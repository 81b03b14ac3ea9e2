package io.piececast.benchmarks.spark;

import static io.piececast.benchmarks.BroadcastSuite.EIGHT_HOSTS;
import static io.piececast.benchmarks.SparkLocalCluster.PLUGIN;
import static io.piececast.benchmarks.SystemUnderTest.SPARK;
import static io.piececast.benchmarks.spark.JoinQuery.DENSE_KEY;
import static io.piececast.benchmarks.spark.JoinQuery.SCATTERED;
import static io.piececast.benchmarks.spark.JoinQuery.SPARSE_KEY;
import static io.piececast.benchmarks.spark.JoinQuery.STRING_KEY;
import static io.piececast.benchmarks.spark.PluginSuite.callDriver;

import com.google.common.base.Throwables;
import io.piececast.benchmarks.BenchmarkOptions;
import io.piececast.benchmarks.BenchmarkReport;
import io.piececast.benchmarks.BenchmarkSession;
import io.piececast.benchmarks.CaseRunner;
import io.piececast.benchmarks.Measurements;
import io.piececast.benchmarks.NamespaceNetwork;
import io.piececast.benchmarks.NetworkSpec;
import io.piececast.benchmarks.Phase;
import io.piececast.benchmarks.Sample;
import io.piececast.benchmarks.Suite;
import io.piececast.benchmarks.SystemUnderTest;
import io.piececast.benchmarks.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** The same SQL broadcast joins with and without the plugin. */
public final class JoinSuite implements Suite {
    private record QueryCase(String name, String description, JoinQuery query, double minSpeedUp) {}

    private static final long ROW_COUNT = 2_000_000;
    private static final long PROBE_COUNT = 50_000_000;

    private static final QueryCase SHAPED =
            new QueryCase("join-hosts", "2M rows, string keys", JoinQuery.of(STRING_KEY, ROW_COUNT), 3);
    private static final List<QueryCase> LOOPBACK_CASES = List.of(
            new QueryCase("join-strings", "2M rows, string keys", JoinQuery.of(STRING_KEY, ROW_COUNT), 2),
            new QueryCase("join-longs", "2M rows, consecutive long keys", JoinQuery.of(DENSE_KEY, ROW_COUNT), 1.5),
            new QueryCase("join-sparse", "2M rows, random long keys", JoinQuery.of(SPARSE_KEY, ROW_COUNT), 1.5));
    private static final List<QueryCase> PROBE_CASES = List.of(
            createProbeCase("probe-strings", "string keys", STRING_KEY, SCATTERED),
            createProbeCase("probe-longs", "consecutive long keys", DENSE_KEY, SCATTERED),
            createProbeCase("probe-sorted", "consecutive long keys, in order", DENSE_KEY, 1),
            createProbeCase("probe-sparse", "random long keys", SPARSE_KEY, SCATTERED));

    private static final String HEAP = "join-heap";
    private static final String LARGE = "join-large";
    private static final String SMALL = "join-small";
    private static final String HEAP_MIB = "executor_heap_mib";
    private static final String PASSED = "passed";
    private static final NetworkSpec LOOPBACK = NetworkSpec.LOOPBACK;

    @Override
    public Map<String, String> describeCases() {
        Map<String, String> cases = new LinkedHashMap<>();
        cases.put(SHAPED.name(), EIGHT_HOSTS + ": a SQL broadcast join of " + SHAPED.description());
        LOOPBACK_CASES.forEach(join -> cases.put(join.name(), LOOPBACK + ": a join of " + join.description()));
        PROBE_CASES.forEach(probe -> cases.put(probe.name(), LOOPBACK + ": 50M probes of " + probe.description()));
        cases.put(HEAP, LOOPBACK + ": an executor's heap for a relation of 2M rows");
        cases.put(LARGE, LOOPBACK + ": a join of 20M rows, with a driver heap of 1 GiB");
        cases.put(SMALL, LOOPBACK + ": a join of 1,000 rows");
        return cases;
    }

    @Override
    public List<SystemUnderTest> getContenders() {
        return List.of(PLUGIN);
    }

    @Override
    public void run(Set<String> selectedCases, BenchmarkOptions options, BenchmarkReport report) {
        List<SystemUnderTest> contenders =
                Stream.of(SPARK, PLUGIN).filter(options::includes).toList();
        for (SystemUnderTest contender : contenders) {
            if (selectedCases.contains(SHAPED.name()) && NamespaceNetwork.isSupported(report)) {
                CaseRunner.run(EIGHT_HOSTS, contender, List.of(createJoinWorkload(SHAPED)), report);
            }
            CaseRunner.run(LOOPBACK, contender, listLoopbackWorkloads(selectedCases), report);
            if (selectedCases.contains(LARGE)) {
                CaseRunner.run(
                        LOOPBACK,
                        contender.with(contender.name(), Map.of("spark.driver.memory", "1g")),
                        List.of(Workload.firstOnly(LARGE, session -> measureLarge(session, report))),
                        report);
            }
        }
        if (selectedCases.contains(SMALL) && options.includesWarm()) {
            PluginSuite.runSmall(SMALL, JoinQuery.of(STRING_KEY, 1000).createSmallCall(), contenders, options, report);
        }
        addTargets(report);
    }

    private static QueryCase createProbeCase(String name, String description, String key, long step) {
        return new QueryCase(name, description, new JoinQuery(key, ROW_COUNT, PROBE_COUNT, step), 1);
    }

    private static List<Workload<BenchmarkSession>> listLoopbackWorkloads(Set<String> selectedCases) {
        List<Workload<BenchmarkSession>> workloads = new ArrayList<>();
        LOOPBACK_CASES.forEach(join -> workloads.add(createJoinWorkload(join)));
        PROBE_CASES.forEach(probe -> workloads.add(createProbeWorkload(probe)));
        // In new JVMs, so that no earlier relation is dropped during the measurement.
        workloads.add(Workload.firstOnly(HEAP, JoinSuite::measureHeap));
        workloads.removeIf(workload -> !selectedCases.contains(workload.name()));
        return workloads;
    }

    private static Workload<BenchmarkSession> createJoinWorkload(QueryCase join) {
        return Workload.of(
                join.name(), 3, 3, session -> callDriver(session, join.query().createTimedCall()));
    }

    /** The first run builds and fetches the relation, and is never timed. */
    private static Workload<BenchmarkSession> createProbeWorkload(QueryCase probe) {
        AtomicBoolean isPrepared = new AtomicBoolean();
        return Workload.warmOnly(probe.name(), 0, 3, session -> {
            if (!isPrepared.getAndSet(true)) {
                session.getCluster().getOrigin().run(probe.query().createProbeSetup());
                callDriver(session, JoinQuery.createProbeCall());
            }
            return callDriver(session, JoinQuery.createProbeCall());
        });
    }

    /** The largest growth of an executor's live heap in its first query, which includes what any query leaves. */
    private static Sample measureHeap(BenchmarkSession session) {
        List<Long> before = session.getCluster().measureLiveHeaps();
        Sample sample = callDriver(session, SHAPED.query().createTimedCall());
        List<Long> after = session.getCluster().measureLiveHeaps();
        double growth = getMaxExecutorHeap(after) - getMaxExecutorHeap(before);
        return sample.with(HEAP_MIB, growth / Measurements.MIB);
    }

    private static long getMaxExecutorHeap(List<Long> heaps) {
        return heaps.stream().skip(1).mapToLong(Long::longValue).max().orElseThrow();
    }

    /** Stock Spark is expected to fail, so its failure is a result. */
    private static Sample measureLarge(BenchmarkSession session, BenchmarkReport report) {
        session.getCluster();
        try {
            return callDriver(session, JoinQuery.of(STRING_KEY, 10 * ROW_COUNT).createTimedCall())
                    .with(PASSED, 1);
        } catch (RuntimeException e) {
            if (!session.getContender().name().equals(SPARK.name())) {
                throw e;
            }
            String cause =
                    Throwables.getRootCause(e).toString().lines().findFirst().orElseThrow();
            report.addNote("`" + LARGE + "`: stock Spark fails with " + cause);
            return new Sample().with(PASSED, 0);
        }
    }

    private static void addTargets(BenchmarkReport report) {
        report.addMinTarget(
                SHAPED.name(),
                "first query, faster than stock Spark's",
                getSpeedUp(report, SHAPED, Phase.FIRST),
                2,
                "x");
        for (List<QueryCase> cases : List.of(List.of(SHAPED), LOOPBACK_CASES, PROBE_CASES)) {
            cases.forEach(join -> report.addMinTarget(
                    join.name(),
                    "faster than stock Spark",
                    getSpeedUp(report, join, Phase.WARM),
                    join.minSpeedUp(),
                    "x"));
        }
        double heapShare = report.getMedian(HEAP, PLUGIN, Phase.FIRST, HEAP_MIB)
                / report.getMedian(HEAP, SPARK, Phase.FIRST, HEAP_MIB);
        report.addMaxTarget(HEAP, "an executor's heap for the relation, of stock Spark's", 100 * heapShare, 5, "%");
        report.addMinTarget(LARGE, "passes", report.getMedian(LARGE, PLUGIN, Phase.FIRST, PASSED), 1, "");
        PluginSuite.addSmallTarget(SMALL, report);
    }

    private static double getSpeedUp(BenchmarkReport report, QueryCase join, Phase phase) {
        return report.getSeconds(join.name(), SPARK, phase) / report.getSeconds(join.name(), PLUGIN, phase);
    }
}
