package io.piececast.benchmarks.tasks;

import static java.util.Objects.requireNonNull;

import io.piececast.tasks.Cluster;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** {@code Cluster.local} with its defaults. The workers end with the driver's JVM. */
final class LocalTasks implements TaskDriver {
    private static final long serialVersionUID = 1;
    private static final AtomicReference<Cluster> CLUSTER = new AtomicReference<>();

    @Override
    public void start(int workerCount) {
        CLUSTER.set(Cluster.local(workerCount));
    }

    @Override
    public void awaitWorkers(int workerCount) {
        // Cluster.local has waited for them.
    }

    @Override
    public long sumDoubled(List<Long> numbers) {
        return requireNonNull(CLUSTER.get())
                .parallelize(numbers, numbers.size())
                .map(x -> 2 * x)
                .reduce(Long::sum);
    }
}
