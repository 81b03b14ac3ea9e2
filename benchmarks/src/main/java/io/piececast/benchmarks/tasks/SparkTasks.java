package io.piececast.benchmarks.tasks;

import io.piececast.benchmarks.SparkDriver;
import java.util.List;

/** Stock Spark. Its JVM was launched with the number of executors. */
final class SparkTasks implements TaskDriver {
    private static final long serialVersionUID = 1;

    @Override
    public void start(int workerCount) {
        SparkDriver.start();
    }

    @Override
    public void awaitWorkers(int workerCount) throws InterruptedException {
        SparkDriver.awaitExecutors(workerCount);
    }

    @Override
    public long sumDoubled(List<Long> numbers) {
        return SparkJob.sumDoubled(numbers);
    }

    /** A separate class, so that the outer class can be serialized in a JVM without Spark. */
    private static final class SparkJob {
        static long sumDoubled(List<Long> numbers) {
            return SparkDriver.getContext()
                    .parallelize(numbers, numbers.size())
                    .map(x -> 2 * x)
                    .reduce(Long::sum);
        }
    }
}
