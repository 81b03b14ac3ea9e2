package io.piececast.benchmarks.tables;

import static io.piececast.benchmarks.SystemUnderTest.PIECECAST;

import io.piececast.benchmarks.BenchmarkOptions;
import io.piececast.benchmarks.BenchmarkReport;
import io.piececast.benchmarks.Phase;
import io.piececast.benchmarks.Sample;
import io.piececast.benchmarks.SystemUnderTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs one variant of {@link Lookups} for each contender, in a JVM of its own, and reports the ratios. */
record LookupCase(String keys, LookupData data, int threadCount) {
    private static final String NANOS = "ns";
    private static final SystemUnderTest GET_ALL = SystemUnderTest.named("get-all");
    private static final SystemUnderTest CHANGED = SystemUnderTest.named(Lookups.CHANGED_TABLE);
    private static final SystemUnderTest HASH_MAP = SystemUnderTest.named(Lookups.HASH_MAP);
    private static final SystemUnderTest FASTUTIL = SystemUnderTest.named(Lookups.FASTUTIL);
    private static final SystemUnderTest SPARKEY = SystemUnderTest.named(Lookups.SPARKEY);

    static final List<SystemUnderTest> CONTENDERS = List.of(GET_ALL, CHANGED, HASH_MAP, FASTUTIL, SPARKEY);

    static List<LookupCase> listAll() {
        List<LookupCase> cases = new ArrayList<>();
        for (String keys : List.of("string", "long")) {
            for (LookupData data : LookupData.values()) {
                if (data != LookupData.UNEVEN || keys.equals("string")) {
                    cases.add(new LookupCase(keys, data, 1));
                }
            }
            cases.add(new LookupCase(keys, LookupData.BASE, 2));
        }
        return cases;
    }

    String getName() {
        String variant = data == LookupData.BASE ? "" : "-" + data.name().toLowerCase(Locale.ROOT);
        return "lookup-" + keys + variant + (threadCount > 1 ? "-threads" : "");
    }

    String describe() {
        String detail = switch (data) {
            case BASE, LARGE -> threadCount > 1 ? ", on " + threadCount + " threads" : "";
            case UNEVEN -> ", with uneven lengths";
            case MISSES -> ", of which half miss";
        };
        return "JMH: random lookups of %s keys among %dM%s".formatted(keys, data.entryCount / 1_000_000, detail);
    }

    void run(BenchmarkOptions options, BenchmarkReport report) {
        String name = getName();
        boolean isBase = data == LookupData.BASE && threadCount == 1;
        List<SystemUnderTest> contenders = new ArrayList<>(List.of(PIECECAST, GET_ALL, HASH_MAP, FASTUTIL));
        if (isBase) {
            contenders.addAll(List.of(CHANGED, SPARKEY));
        }
        for (SystemUnderTest contender : contenders) {
            try {
                if (options.includes(contender)) {
                    report.add(name, contender, Phase.WARM, new Sample().with(NANOS, runJmh(contender, options)));
                }
            } catch (RuntimeException e) {
                report.addFailure(name, contender, List.of(Phase.WARM), e);
            }
        }
        boolean hasLongKeys = keys.equals("long");
        addTarget(report, PIECECAST, HASH_MAP, hasLongKeys ? 0.7 : 1.1);
        addTarget(report, GET_ALL, HASH_MAP, 0.5);
        if (hasLongKeys) {
            addTarget(report, PIECECAST, FASTUTIL, 1.2);
        }
        if (isBase) {
            addTarget(report, PIECECAST, SPARKEY, 1.0);
        }
        double changed = report.getMedian(name, CHANGED, NANOS);
        if (!Double.isNaN(changed)) {
            report.addNote("`%s`: %s ns in a feed's table after 11 versions of 1%% each, just before it is compacted."
                    .formatted(name, Sample.format(changed)));
        }
    }

    private void addTarget(BenchmarkReport report, SystemUnderTest contender, SystemUnderTest baseline, double limit) {
        double nanos = report.getMedian(getName(), contender, NANOS);
        double baselineNanos = report.getMedian(getName(), baseline, NANOS);
        String description = "%s's time (%s ns) over %s's (%s ns)"
                .formatted(
                        contender.equals(GET_ALL) ? "getAll" : "get",
                        Sample.format(nanos),
                        baseline,
                        Sample.format(baselineNanos));
        report.addMaxTarget(getName(), description, nanos / baselineNanos, limit, "x");
    }

    private double runJmh(SystemUnderTest contender, BenchmarkOptions options) {
        boolean isBatch = contender.equals(GET_ALL);
        String heap = data == LookupData.LARGE ? "6g" : "2g";
        try {
            return new Runner(new OptionsBuilder()
                            .include(Lookups.class.getName() + (isBatch ? ".getAll" : ".lookUp"))
                            .param("keys", keys)
                            .param("data", data.name())
                            .param(
                                    "structure",
                                    isBatch || contender.equals(PIECECAST) ? Lookups.TABLE : contender.name())
                            .forks(1)
                            .threads(threadCount)
                            .jvmArgs(Stream.concat(
                                            Stream.of("-Xms" + heap, "-Xmx" + heap, "-XX:+AlwaysPreTouch"),
                                            options.getPiececastFlags().stream())
                                    .toArray(String[]::new))
                            .warmupIterations(options.getWarmupCount(4))
                            .warmupTime(TimeValue.seconds(1))
                            .measurementIterations(options.getRepeatCount(5))
                            .measurementTime(TimeValue.seconds(1))
                            .shouldFailOnError(true)
                            .verbosity(VerboseMode.SILENT)
                            .build())
                    .runSingle()
                    .getPrimaryResult()
                    .getScore();
        } catch (RunnerException e) {
            throw new IllegalStateException(e);
        }
    }
}
