package io.piececast.benchmarks.tasks;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** One engine, as its driver's JVM sees it. */
interface TaskDriver extends Serializable {
    /** Starts the engine, and returns as soon as it accepts jobs. */
    void start(int workerCount);

    /** Waits until every worker takes tasks. */
    void awaitWorkers(int workerCount) throws InterruptedException;

    /** Doubles each number in a task of its own, and adds them up. */
    long sumDoubled(List<Long> numbers);

    default double timeStart(int workerCount) {
        long startNanos = System.nanoTime();
        start(workerCount);
        timeJobs(1, workerCount);
        return (System.nanoTime() - startNanos) / 1e9;
    }

    /** Returns the median seconds of a job, from before its data set is made. Each result is checked. */
    default double timeJobs(int jobCount, int taskCount) {
        List<Long> numbers =
                new ArrayList<>(LongStream.rangeClosed(1, taskCount).boxed().toList());
        long[] nanos = new long[jobCount];
        for (int job = 0; job < jobCount; job++) {
            long startNanos = System.nanoTime();
            long sum = sumDoubled(numbers);
            nanos[job] = System.nanoTime() - startNanos;
            if (sum != taskCount * (taskCount + 1L)) {
                throw new IllegalStateException(taskCount + " tasks gave the wrong sum " + sum);
            }
        }
        Arrays.sort(nanos);
        return nanos[jobCount / 2] / 1e9;
    }
}
