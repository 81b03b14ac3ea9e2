package io.piececast.benchmarks.feeds;

import static io.piececast.benchmarks.SystemUnderTest.PIECECAST;

import io.piececast.BroadcastManager;
import io.piececast.FeedReader;
import io.piececast.benchmarks.BenchmarkOptions;
import io.piececast.benchmarks.BenchmarkReport;
import io.piececast.benchmarks.BenchmarkSession;
import io.piececast.benchmarks.ChildJvm;
import io.piececast.benchmarks.NetworkSpec;
import io.piececast.benchmarks.Phase;
import io.piececast.benchmarks.PiececastCluster;
import io.piececast.benchmarks.Sample;
import java.util.List;
import java.util.Map;

/** A reader's new JVM that starts from its state directory, with a table of 2M strings, while the publisher is down. */
final class RestartRun {
    static final String NAME = "feed-restart";
    static final NetworkSpec NETWORK = new NetworkSpec(1, 0);

    /** The reader has stored this many change sets of 1% after the whole table. */
    static final int CHANGE_COUNT = 3;

    private static final int REPEAT_COUNT = 5;
    private static final int READER_HOST = 1;

    private RestartRun() {}

    static void run(BenchmarkOptions options, BenchmarkReport report) {
        try (BenchmarkSession session = new BenchmarkSession(NETWORK, PIECECAST, options)) {
            PiececastCluster cluster = (PiececastCluster) session.getCluster();
            String directory =
                    session.getHosts().getDirectory().resolve("state").toString();
            ChildJvm publisher = cluster.getOrigin();
            String token = publisher.call(() -> PublisherWorkload.get().getToken());
            PublisherWorkload.ExpectedVersion expected = publishVersions(cluster, directory, token);
            int checksum = publisher.call(() -> PublisherWorkload.get().checksum());
            publisher.kill();
            for (int count = options.getRepeatCount(REPEAT_COUNT); count > 0; count--) {
                cluster.getReceivers().getFirst().kill();
                cluster.restartJvm(READER_HOST);
                double seconds = cluster.getReceivers()
                        .getFirst()
                        .call(() -> measureRestart(directory, token, expected, checksum));
                report.add(NAME, PIECECAST, Phase.FIRST, new Sample().with(Sample.SECONDS, seconds));
            }
        } catch (RuntimeException e) {
            report.addFailure(NAME, PIECECAST, List.of(Phase.FIRST), e);
        }
        report.addMaxTarget(
                NAME, "from open() to the first lookup", report.getSeconds(NAME, PIECECAST, Phase.FIRST), 1, "s");
    }

    /** The reader closes after each version, which stores it. Returns the last. */
    private static PublisherWorkload.ExpectedVersion publishVersions(
            PiececastCluster cluster, String directory, String token) {
        for (int changeCount = 0; ; changeCount++) {
            boolean isWhole = changeCount == 0;
            PublisherWorkload.ExpectedVersion expected =
                    cluster.getOrigin().call(() -> PublisherWorkload.get().mutateMap());
            cluster.getOrigin()
                    .call(() -> isWhole
                            ? PublisherWorkload.get().publishWhole()
                            : PublisherWorkload.get().publishChange());
            cluster.getReceivers().getFirst().run(() -> {
                try (BroadcastManager manager = openManager(directory)) {
                    manager.follow(token).await(expected.version());
                }
            });
            if (changeCount == CHANGE_COUNT) {
                return expected;
            }
        }
    }

    private static double measureRestart(
            String directory, String token, PublisherWorkload.ExpectedVersion expected, int checksum) {
        long startNanos = System.nanoTime();
        try (BroadcastManager manager = openManager(directory)) {
            FeedReader<Map<String, String>> reader = manager.follow(token);
            String value = reader.value().get(expected.key());
            long nanos = System.nanoTime() - startNanos;
            if (!expected.value().equals(value)
                    || reader.value().hashCode() != checksum
                    || !reader.status().stale()) {
                throw new IllegalStateException("A restarted reader has the wrong table or status: " + reader.status());
            }
            return nanos / 1e9;
        }
    }

    private static BroadcastManager openManager(String stateDirectory) {
        return BroadcastManager.builder()
                .set("piececast.state.dir", stateDirectory)
                .open();
    }
}
