package io.piececast.examples.tasks;

import io.piececast.tasks.Cluster;
import io.piececast.tasks.Dataset;
import io.piececast.tasks.LongAccumulator;
import java.io.PrintStream;
import java.util.List;

/** A captured counter stays 0, since each task adds to its own copy. An accumulator gives the sum. */
public final class CapturedCounter {
    private CapturedCounter() {}

    public static void main(String[] arguments) {
        try (Cluster cluster = Cluster.local(2)) {
            run(cluster, System.out);
        }
    }

    public static void run(Cluster cluster, PrintStream out) {
        Dataset<Integer> numbers = cluster.parallelize(List.of(1, 2, 3), 2);

        int[] counter = {0};
        numbers.foreach(x -> counter[0] += x);
        out.println("captured counter: " + counter[0]);

        LongAccumulator sum = cluster.longAccumulator("sum");
        numbers.foreach(x -> sum.add(x));
        out.println("accumulator: " + sum.value());
    }
}
