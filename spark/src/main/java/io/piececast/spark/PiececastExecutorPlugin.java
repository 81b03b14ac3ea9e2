package io.piececast.spark;

import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.jspecify.annotations.Nullable;

/** Starts and stops Piececast on an executor. */
final class PiececastExecutorPlugin implements ExecutorPlugin {
    private @Nullable SparkBroadcastService service;
    private @Nullable TransferPreloader preloader;

    @Override
    public void init(PluginContext plugin, Map<String, String> fromDriver) {
        // In local mode the executor is the driver, which already has a service.
        if (Boolean.parseBoolean(fromDriver.get(PiececastDriverPlugin.STARTED))
                && !plugin.executorID().equals("driver")) {
            service = SparkBroadcastService.open(plugin, false);
            SparkMetrics.register(plugin.metricRegistry(), service.manager());
            preloader = new TransferPreloader(service.manager().config());
            if (fromDriver.containsKey(PiececastDriverPlugin.PUBLISHES_FILES)) {
                routeFiles(new FileFetcher(plugin, service));
                StartupFiles.fetch(plugin.conf(), fromDriver);
            }
        }
    }

    private static void routeFiles(FileFetcher fetcher) {
        try {
            FileRoutingRpcEnv.install(SparkEnv.get(), fetcher);
        } catch (ReflectiveOperationException | LinkageError e) {
            PluginLog.warn("Piececast cannot hook into this executor, so it fetches added files by stock Spark: " + e);
        }
    }

    @Override
    public void shutdown() {
        if (preloader != null) {
            preloader.close();
        }
        if (service != null) {
            service.close();
        }
    }
}
