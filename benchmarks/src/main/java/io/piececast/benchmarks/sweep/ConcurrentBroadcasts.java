package io.piececast.benchmarks.sweep;

import io.piececast.BroadcastManager;
import io.piececast.benchmarks.BenchmarkCluster;
import io.piececast.benchmarks.BenchmarkSession;
import io.piececast.benchmarks.ManagerProbe;
import io.piececast.benchmarks.Measurements;
import io.piececast.benchmarks.Payload;
import io.piececast.benchmarks.PiececastCluster;
import io.piececast.benchmarks.PreparedPayload;
import io.piececast.benchmarks.Sample;
import io.piececast.benchmarks.SparkDriver;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Stream;

/** Many broadcasts of distinct random bytes at once: ten threads publish them, and ten in each receiver read them. */
record ConcurrentBroadcasts(int broadcastCount, int bytesEach) implements Payload {
    private static final ExecutorService EXECUTOR = Executors.newFixedThreadPool(10, task -> {
        Thread thread = new Thread(task, "concurrent-broadcast");
        thread.setDaemon(true);
        return thread;
    });

    private record PublishedTokens(long startNanos, long probe, long checksum, List<String> tokens)
            implements Serializable {}

    @Override
    public Object build() {
        SplittableRandom random = new SplittableRandom(2);
        byte[][] values = new byte[broadcastCount][bytesEach];
        Stream.of(values).forEach(random::nextBytes);
        return values;
    }

    @Override
    public long probe(Object value) {
        return Stream.of((Object[]) value)
                .map(bytes -> Digests.probe(bytes, List.of()))
                .toList()
                .hashCode();
    }

    @Override
    public long checksum(Object value) {
        return Digests.checksum(value);
    }

    Sample measure(BenchmarkSession session) {
        BenchmarkCluster cluster = session.getCluster();
        int receiverCount = session.getNetwork().receiverCount();
        Measurements.prepare(cluster, this);
        Measurements.sampleCpuPercent();
        Sample sample = new Sample();
        if (cluster instanceof PiececastCluster piececast) {
            PublishedTokens published = cluster.getOrigin().call(PiececastCalls::publish);
            List<Long> ends =
                    PiececastCluster.callOnEach(piececast.getReceivers(), () -> PiececastCalls.read(this, published));
            sample.with(Sample.SECONDS, (Collections.max(ends) - published.startNanos()) / 1e9)
                    .with("cpu_pct", Measurements.sampleCpuPercent());
            PiececastCluster.runOnEach(piececast.getReceivers(), () -> PiececastCalls.verify(this, published));
            cluster.getOrigin().run(() -> PiececastCalls.destroy(published));
        } else {
            sample.with(Sample.SECONDS, cluster.getOrigin().call(() -> SparkCalls.measureSeconds(this, receiverCount)));
        }
        double floor = session.getNetwork().getMinTransferSeconds((long) broadcastCount * bytesEach);
        cluster.addCounters(sample);
        return sample.with("wire_MiB", (long) broadcastCount * bytesEach / Measurements.MIB)
                .with("x_floor", sample.get(Sample.SECONDS) / floor);
    }

    private static <A, B> List<B> mapConcurrently(List<A> items, Function<A, B> step) {
        return items.stream()
                .map(item -> CompletableFuture.supplyAsync(() -> step.apply(item), EXECUTOR))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
    }

    private static List<Object> getValues() {
        return List.of((Object[]) PreparedPayload.get().toBroadcastValue());
    }

    /** Probes the values, and returns {@link System#nanoTime} after that. */
    private long probeAll(List<Object> values, long expected) {
        if (probe(values.toArray()) != expected) {
            throw new IllegalStateException("A receiver read a wrong value");
        }
        return System.nanoTime();
    }

    /** A separate class, since a JVM has either Piececast's jars or Spark's. */
    private static final class PiececastCalls {
        static PublishedTokens publish() {
            BroadcastManager manager = ManagerProbe.getManager();
            long startNanos = System.nanoTime();
            List<String> tokens = mapConcurrently(
                    getValues(), value -> manager.broadcast(value).token());
            return new PublishedTokens(
                    startNanos,
                    PreparedPayload.get().probe(),
                    PreparedPayload.get().checksum(),
                    tokens);
        }

        static long read(ConcurrentBroadcasts broadcasts, PublishedTokens published) {
            return broadcasts.probeAll(fetch(published), published.probe());
        }

        static void verify(ConcurrentBroadcasts broadcasts, PublishedTokens published) {
            if (broadcasts.checksum(fetch(published).toArray()) != published.checksum()) {
                throw new IllegalStateException("A receiver holds a wrong value");
            }
        }

        static void destroy(PublishedTokens published) {
            published
                    .tokens()
                    .forEach(token -> ManagerProbe.getManager().resolve(token).destroy(true));
        }

        private static List<Object> fetch(PublishedTokens published) {
            BroadcastManager manager = ManagerProbe.getManager();
            return mapConcurrently(
                    published.tokens(), token -> manager.resolve(token).value());
        }
    }

    private static final class SparkCalls {
        static double measureSeconds(ConcurrentBroadcasts broadcasts, int executorCount) {
            long probe = PreparedPayload.get().probe();
            long startNanos = System.nanoTime();
            var handles = mapConcurrently(
                    getValues(), value -> SparkDriver.getContext().broadcast(value));
            List<long[]> ends = SparkDriver.getContext()
                    .parallelize(new ArrayList<>(Collections.nCopies(executorCount, 0)), executorCount)
                    .map(slot -> new long[] {
                        ProcessHandle.current().pid(),
                        broadcasts.probeAll(mapConcurrently(handles, handle -> handle.value()), probe)
                    })
                    .collect();
            handles.forEach(handle -> handle.destroy(false));
            if (ends.stream().map(end -> end[0]).distinct().count() != executorCount) {
                throw new IllegalStateException("Spark did not run one task on each executor");
            }
            return (ends.stream().mapToLong(end -> end[1]).max().orElseThrow() - startNanos) / 1e9;
        }
    }
}
