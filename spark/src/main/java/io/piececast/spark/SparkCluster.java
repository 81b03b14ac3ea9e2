package io.piececast.spark;

import io.piececast.BroadcastException;
import io.piececast.tasks.Cluster;
import io.piececast.tasks.Limits;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Runs a {@link Cluster}'s tasks on Spark's executors. The context must have been started with {@link PiececastPlugin}.
 * It stays the caller's: closing the cluster cancels the cluster's jobs and leaves the context running.
 */
public final class SparkCluster {
    private SparkCluster() {}

    /** As {@link #of(SparkContext, Limits)}, with the default limits. */
    public static Cluster of(JavaSparkContext context) {
        return of(context.sc());
    }

    /** As {@link #of(SparkContext, Limits)}, with the default limits. */
    public static Cluster of(SparkContext context) {
        return of(context, Limits.defaults());
    }

    /**
     * Returns a cluster on the context's executors.
     *
     * @throws BroadcastException if the context does not run the plugin
     */
    public static Cluster of(SparkContext context, Limits limits) {
        return Cluster.on(
                new SparkEngine(context, SparkBroadcastService.current().manager()), limits);
    }
}
