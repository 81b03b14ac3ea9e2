package io.piececast.benchmarks.spark;

import io.piececast.benchmarks.RemoteCall;
import org.apache.spark.sql.SparkSession;

/** A broadcast hash join on string keys, from the query's text to its result. */
final class BroadcastJoinJob {
    private static final long BUILD_ROW_COUNT = 1_000_000;
    private static final String QUERY = "select /*+ broadcast(users) */ count(*), sum(length(label))"
            + " from (select concat('user:', id) as k from range(0, " + 2 * BUILD_ROW_COUNT + ", 1, 8)) visits"
            + " join (select concat('user:', id) as k, md5(string(id)) as label from range(0, " + BUILD_ROW_COUNT
            + ", 1, 8)) users using (k)";

    private BroadcastJoinJob() {}

    /** Returns a call for the driver, which returns the query's time in seconds. */
    static RemoteCall<Double> createTimedCall() {
        return () -> {
            // Frees the last run's relation before the timed section.
            System.gc();
            SparkSession session = SparkSession.builder().getOrCreate();
            long startNanos = System.nanoTime();
            String result = session.sql(QUERY).collectAsList().toString();
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            if (!result.equals("[[" + BUILD_ROW_COUNT + "," + 32 * BUILD_ROW_COUNT + "]]")) {
                throw new IllegalStateException("The join gave " + result);
            }
            return seconds;
        };
    }
}
