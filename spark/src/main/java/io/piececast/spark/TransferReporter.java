package io.piececast.spark;

import io.piececast.BroadcastListener;
import io.piececast.FetchProgress;
import io.piececast.spark.PluginMessage.FetchReport;
import io.piececast.spark.PluginMessage.ReadReport;
import org.apache.spark.api.plugin.PluginContext;

/** Sends an executor's transfer times to the driver, for the tab in Spark's UI. Thread-safe. */
record TransferReporter(PluginContext plugin, boolean isEnabled) implements BroadcastListener {
    @Override
    public void onProgress(FetchProgress progress) {
        if (isEnabled && progress.done()) {
            send(new FetchReport(
                    progress.id().toString(),
                    plugin.executorID(),
                    progress.bytesFromOrigin(),
                    progress.bytesFromPeers(),
                    TransferLog.getBytesFromHost(progress),
                    progress.elapsed().toNanos()));
        }
    }

    void reportRead(String broadcastId, long elapsedNanos) {
        if (isEnabled) {
            send(new ReadReport(broadcastId, plugin.executorID(), elapsedNanos));
        }
    }

    private void send(PluginMessage report) {
        try {
            plugin.send(report.encode());
        } catch (Exception e) {
            // A lost report must not fail the task that read the value.
            System.getLogger("io.piececast.spark").log(System.Logger.Level.DEBUG, "Cannot send " + report, e);
        }
    }
}
