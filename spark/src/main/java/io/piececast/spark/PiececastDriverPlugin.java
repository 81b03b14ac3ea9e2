package io.piececast.spark;

import static java.util.Objects.requireNonNull;

import io.piececast.spark.PluginMessage.FetchReport;
import io.piececast.spark.PluginMessage.FileRequest;
import io.piececast.spark.PluginMessage.ReadReport;
import io.piececast.spark.sql.SqlSettings;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.jspecify.annotations.Nullable;

/** Starts and stops Piececast on the driver. */
final class PiececastDriverPlugin implements DriverPlugin {
    /** Tells the executors that the driver has a {@link SparkBroadcastService}. */
    static final String STARTED = "started";

    /** Tells the executors that the driver answers their requests for files. */
    static final String PUBLISHES_FILES = "publishesFiles";

    private volatile @Nullable FilePublisher filePublisher;
    private volatile @Nullable SparkBroadcastService service;
    private @Nullable TransferPreloader preloader;

    @Override
    public Map<String, String> init(SparkContext context, PluginContext plugin) {
        try {
            service = SparkBroadcastService.open(plugin, true);
            FactoryInstaller.install(context, service);
            SqlSettings.addExtensions(context.conf());
            if (!context.isLocal()) {
                preloader = new TransferPreloader(service.manager().config());
            }
        } catch (ReflectiveOperationException | LinkageError e) {
            PluginLog.warn("Piececast cannot hook into Spark " + context.version()
                    + ", so sc.broadcast and SQL joins run on stock Spark: " + e);
        }
        Map<String, String> forExecutors = new HashMap<>();
        forExecutors.put(STARTED, String.valueOf(service != null));
        if (service != null) {
            attachTab(context, service);
            if (!context.isLocal()) {
                forExecutors.putAll(startFilePublisher(context, service));
            }
        }
        return forExecutors;
    }

    @Override
    public @Nullable Object receive(Object bytes) {
        switch (PluginMessage.decode(bytes)) {
            case FileRequest request -> {
                return requireNonNull(filePublisher).requestFile(request.url()).encode();
            }
            case FetchReport report -> requireNonNull(service).statistics().add(report);
            case ReadReport report -> requireNonNull(service).statistics().add(report);
            case PluginMessage reply -> throw new IllegalArgumentException("An executor sent the reply " + reply);
        }
        return null;
    }

    @Override
    public void registerMetrics(String applicationId, PluginContext plugin) {
        if (service != null) {
            SparkMetrics.register(plugin.metricRegistry(), service.manager());
        }
    }

    @Override
    public void shutdown() {
        if (preloader != null) {
            preloader.close();
        }
        if (filePublisher != null) {
            filePublisher.close();
        }
        if (service != null) {
            service.close();
        }
    }

    private static void attachTab(SparkContext context, SparkBroadcastService service) {
        try {
            if (context.ui().isDefined()) {
                BroadcastsPage.attach(context.ui().get(), service);
            }
        } catch (ReflectiveOperationException | LinkageError e) {
            PluginLog.warn("Piececast cannot add its tab to the UI of Spark " + context.version() + ": " + e);
        }
    }

    /** Returns the settings that the executors need for files. */
    private Map<String, String> startFilePublisher(SparkContext context, SparkBroadcastService service) {
        FilePublisher publisher;
        try {
            var _ = FileRoutingRpcEnv.requireKnownInternals();
            StartupFiles.requireKnownInternals();
            publisher = new FilePublisher(context.env().rpcEnv(), service, FilePublisher.IDLE_TIMEOUT);
        } catch (ReflectiveOperationException | LinkageError | ClassCastException e) {
            PluginLog.warn("Piececast cannot hook into the file server of Spark " + context.version()
                    + ", so added files are sent by stock Spark: " + e);
            return Map.of();
        }
        filePublisher = publisher;
        Map<String, String> settings = new HashMap<>(StartupFiles.defer(
                context.conf(), url -> publisher.findLargeFile(url).isPresent()));
        settings.put(PUBLISHES_FILES, "true");
        return Map.copyOf(settings);
    }
}
