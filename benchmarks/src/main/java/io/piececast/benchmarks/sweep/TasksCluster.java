package io.piececast.benchmarks.sweep;

import static java.util.Objects.requireNonNull;

import io.piececast.Broadcast;
import io.piececast.benchmarks.BenchmarkCluster;
import io.piececast.benchmarks.BenchmarkOptions;
import io.piececast.benchmarks.ChildJvm;
import io.piececast.benchmarks.Hosts;
import io.piececast.benchmarks.Payload;
import io.piececast.benchmarks.PreparedPayload;
import io.piececast.benchmarks.RemoteCall;
import io.piececast.benchmarks.SystemUnderTest;
import io.piececast.benchmarks.Transfer;
import io.piececast.tasks.local.LocalCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** A driver of {@code piececast-tasks} and its workers on loopback. A job with a task for each worker reads the value. */
record TasksCluster(ChildJvm driver, int workerCount) implements BenchmarkCluster {
    static final SystemUnderTest TASKS =
            new SystemUnderTest("tasks", Map.of(), (hosts, self, options) -> start(hosts, options));

    private static final AtomicReference<io.piececast.tasks.Cluster> ENGINE = new AtomicReference<>();
    private static final Queue<Broadcast<Object>> LIVE_BROADCASTS = new ConcurrentLinkedQueue<>();

    private static BenchmarkCluster start(Hosts hosts, BenchmarkOptions options) {
        List<String> flags = new ArrayList<>(options.getPiececastFlags());
        flags.add("-Xmx" + hosts.getNetwork().getOriginHeapMiB() + "m");
        ChildJvm driver = hosts.launchJvm(0, "driver", flags);
        int workerCount = hosts.getNetwork().receiverCount();
        String heap = "-Xmx" + hosts.getNetwork().heapMiB() + "m";
        driver.run(() -> ENGINE.set(LocalCluster.withWorkers(workerCount)
                .jvmOptions(heap, "-XX:MaxHeapFreeRatio=100")
                .start()));
        return new TasksCluster(driver, workerCount);
    }

    @Override
    public ChildJvm getOrigin() {
        return driver;
    }

    @Override
    public Transfer transfer() {
        int count = workerCount;
        return driver.call(() -> {
            PreparedPayload source = PreparedPayload.get();
            Payload payload = source.payload();
            long probe = source.probe();
            long startNanos = System.nanoTime();
            Broadcast<Object> broadcast = requireNonNull(ENGINE.get()).broadcast(source.toBroadcastValue());
            long publishedNanos = System.nanoTime();
            LIVE_BROADCASTS.add(broadcast);
            return new Transfer(
                    startNanos,
                    publishedNanos,
                    callOnEach(count, () -> Transfer.TimedRead.of(payload, probe, broadcast::value)));
        });
    }

    /** The engine does not report it, and loopback has no floor. */
    @Override
    public long getWireBytes() {
        return 0;
    }

    @Override
    public void destroy() {
        driver.run(() -> {
            LIVE_BROADCASTS.forEach(broadcast -> broadcast.destroy(true));
            LIVE_BROADCASTS.clear();
        });
    }

    @Override
    public List<Long> callOnAll(RemoteCall<Long> call) {
        int count = workerCount;
        return driver.call(() -> Stream.concat(Stream.of(call.run()), callOnEach(count, call).stream())
                .toList());
    }

    private static <T> List<T> callOnEach(int workerCount, RemoteCall<T> task) {
        Map<Long, T> byWorker = new HashMap<>();
        requireNonNull(ENGINE.get())
                .parallelize(Collections.nCopies(workerCount, 0), workerCount)
                .map(slot -> Map.of(ProcessHandle.current().pid(), task.run()))
                .collect()
                .forEach(byWorker::putAll);
        if (byWorker.size() != workerCount) {
            throw new IllegalStateException("The job did not run one task on each worker");
        }
        return List.copyOf(byWorker.values());
    }
}
