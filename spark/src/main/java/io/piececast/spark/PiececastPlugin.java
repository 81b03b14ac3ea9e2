package io.piececast.spark;

import java.util.Optional;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.package$;
import org.jspecify.annotations.Nullable;

/**
 * Sends a job's large broadcasts and added files through Piececast. Name it in {@code spark.plugins}; the job itself does not change.
 *
 * <p>While the context runs, {@link io.piececast.BroadcastManager#getDefault()} on the driver and on each executor is a
 * manager with the job's settings. The plugin closes it.
 */
public final class PiececastPlugin implements SparkPlugin {
    /** Called by Spark. */
    public PiececastPlugin() {}

    /** Returns null, after a warning, on a Spark before 4.2. The executors' side then starts nothing either. */
    @Override
    public @Nullable DriverPlugin driverPlugin() {
        Optional<String> problem = SparkVersion.findProblem(package$.MODULE$.SPARK_VERSION());
        if (problem.isPresent()) {
            PluginLog.warn(problem.get());
            return null;
        }
        return new PiececastDriverPlugin();
    }

    @Override
    public ExecutorPlugin executorPlugin() {
        return new PiececastExecutorPlugin();
    }
}
