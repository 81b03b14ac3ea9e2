package io.piececast.benchmarks.spark;

import static java.util.Objects.requireNonNull;

import io.piececast.benchmarks.Payload;
import io.piececast.benchmarks.PreparedPayload;
import io.piececast.benchmarks.SparkDriver;
import io.piececast.benchmarks.Transfer;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/** The driver's side of a {@link PausedExecutorCase}: a job whose tasks report one by one, since the job itself cannot end. */
final class PausedExecutorJob {
    private static final long PAUSED_EXECUTOR_ID = 0;
    private static volatile @Nullable RunningJob running;

    private record ExecutorRead(long executor, Transfer.TimedRead read) implements Serializable {}

    private record RunningJob(
            long startNanos,
            long publishedNanos,
            CollectionAccumulator<ExecutorRead> reports,
            JavaFutureAction<Void> job) {}

    private PausedExecutorJob() {}

    static long getPausedPid() {
        return SparkDriver.callOnEach(() -> new long[] {
                    SparkDriver.getExecutorId(), ProcessHandle.current().pid()
                })
                .stream()
                .filter(result -> result[0] == PAUSED_EXECUTOR_ID)
                .findAny()
                .orElseThrow()[1];
    }

    static void start() {
        Payload payload = PreparedPayload.get().payload();
        long probe = PreparedPayload.get().probe();
        CollectionAccumulator<ExecutorRead> reports =
                SparkDriver.getContext().sc().collectionAccumulator();
        long startNanos = System.nanoTime();
        Broadcast<Object> broadcast =
                SparkDriver.getContext().broadcast(PreparedPayload.get().toBroadcastValue());
        long publishedNanos = System.nanoTime();
        SparkDriver.retainBroadcast(broadcast);
        JavaFutureAction<Void> job = SparkDriver.getSlots()
                .foreachAsync(slot -> reports.add(new ExecutorRead(
                        SparkDriver.getExecutorId(), Transfer.TimedRead.of(payload, probe, broadcast::value))));
        running = new RunningJob(startNanos, publishedNanos, reports, job);
    }

    /** Returns the first read of each executor but the paused one, so far. */
    static Transfer getHealthyReads() {
        RunningJob current = requireNonNull(running);
        Map<Long, Transfer.TimedRead> first = new HashMap<>();
        current.reports().value().forEach(report -> first.putIfAbsent(report.executor(), report.read()));
        first.remove(PAUSED_EXECUTOR_ID);
        return new Transfer(current.startNanos(), current.publishedNanos(), List.copyOf(first.values()));
    }

    static boolean hasPausedExecutorRead() {
        return requireNonNull(running).reports().value().stream()
                .anyMatch(report -> report.executor() == PAUSED_EXECUTOR_ID);
    }

    static void finish() throws InterruptedException, ExecutionException {
        requireNonNull(running).job().get();
    }
}
