package io.piececast.benchmarks.spark;

import static java.util.Objects.requireNonNull;

import io.piececast.benchmarks.RemoteCall;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A broadcast hash join in which every probe finds one row. A row is the key, its number, a random long and one of 1,000
 * strings. The methods return calls for the driver, which check the result and return seconds.
 *
 * @param key an expression of the row's number {@code #}
 * @param probeStep the distance between the numbers of successive probes, coprime with {@code buildRowCount}
 */
record JoinQuery(String key, long buildRowCount, long probeRowCount, long probeStep) implements Serializable {
    static final String STRING_KEY = "concat('user:', #)";
    static final String DENSE_KEY = "(#)";
    static final String SPARSE_KEY = "xxhash64(#)";
    static final long SCATTERED = 1_236_067;

    /** Keeps the last query's relation alive. */
    private static volatile @Nullable Dataset<Row> lastQuery;

    static JoinQuery of(String key, long rowCount) {
        return new JoinQuery(key, rowCount, rowCount, SCATTERED);
    }

    private static void releaseLastQuery() {
        lastQuery = null;
        System.gc();
    }

    /** Times the query from its text to its result, and first frees the last one's relation. */
    RemoteCall<Double> createTimedCall() {
        return () -> {
            releaseLastQuery();
            return timeAggregate();
        };
    }

    /** As {@link #createTimedCall}, with no garbage collection before it. */
    RemoteCall<Double> createSmallCall() {
        return this::timeAggregate;
    }

    /** Plans a query with no shuffle, so that each {@link #createProbeCall} but the first only probes its relation. */
    RemoteCall.RemoteAction createProbeSetup() {
        return () -> {
            releaseLastQuery();
            lastQuery =
                    getSession().sql(createText("id") + " where n + length(city) + sign(score) + id < 0 or n + id = 0");
        };
    }

    static RemoteCall<Double> createProbeCall() {
        return () -> {
            long startNanos = System.nanoTime();
            checkResult("[[0]]", requireNonNull(lastQuery).collectAsList());
            return (System.nanoTime() - startNanos) / 1e9;
        };
    }

    private double timeAggregate() {
        SparkSession session = getSession();
        long startNanos = System.nanoTime();
        Dataset<Row> query = session.sql(createText("count(*), sum(n), sum(length(city)), max(score) > 0"));
        List<Row> result = query.collectAsList();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        long numberSum = probeRowCount * (buildRowCount - 1) / 2;
        checkResult("[[" + probeRowCount + "," + numberSum + "," + 9 * probeRowCount + ",true]]", result);
        lastQuery = query;
        return seconds;
    }

    private String createText(String columns) {
        return """
                select /*+ broadcast(users) */ %s
                from (select id, %s k from range(0, %d, 1, 8)) visits
                join (select %s k, id n, xxhash64(id, 1) score, concat('city-', 1000 + id * 7 %% 1000) city
                  from range(0, %d, 1, 8)) users using (k)""".formatted(
                        columns,
                        key.replace("#", "id * " + probeStep + " % " + buildRowCount),
                        probeRowCount,
                        key.replace("#", "id"),
                        buildRowCount);
    }

    private static SparkSession getSession() {
        return SparkSession.builder().getOrCreate();
    }

    private static void checkResult(String expected, List<Row> actual) {
        if (!actual.toString().equals(expected)) {
            throw new IllegalStateException("The join gave " + actual + ", expected " + expected);
        }
    }
}
