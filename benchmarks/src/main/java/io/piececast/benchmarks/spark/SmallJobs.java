package io.piececast.benchmarks.spark;

import io.piececast.benchmarks.RemoteCall;
import io.piececast.benchmarks.SparkDriver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.broadcast.Broadcast;

/** Jobs that each broadcast a small array and a small map, read both on every executor, and destroy them. */
final class SmallJobs {
    private static final int ARRAY_BYTES = 1024;
    private static final int ENTRY_COUNT = 100;

    private SmallJobs() {}

    /** Returns a call for the driver, which returns the mean seconds of {@code jobCount} jobs. */
    static RemoteCall<Double> createTimedCall(int jobCount) {
        return () -> {
            Map<Integer, String> names = new HashMap<>();
            IntStream.range(0, ENTRY_COUNT).forEach(key -> names.put(key, "name-" + key));
            long startNanos = System.nanoTime();
            for (int job = 0; job < jobCount; job++) {
                Broadcast<byte[]> bytes = SparkDriver.getContext().broadcast(new byte[ARRAY_BYTES]);
                Broadcast<Map<Integer, String>> map = SparkDriver.getContext().broadcast(names);
                List<Integer> sizes = SparkDriver.getSlots()
                        .map(slot -> bytes.value().length + map.value().size())
                        .collect();
                if (!Set.copyOf(sizes).equals(Set.of(ARRAY_BYTES + ENTRY_COUNT))) {
                    throw new IllegalStateException("The executors read values of sizes " + sizes);
                }
                bytes.destroy(true);
                map.destroy(true);
            }
            return (System.nanoTime() - startNanos) / 1e9 / jobCount;
        };
    }
}
