package io.piececast.spark;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.piececast.BroadcastInfo;
import io.piececast.BroadcastListener;
import io.piececast.FetchProgress;
import io.piececast.config.Units;
import java.util.concurrent.TimeUnit;

/** Writes one line for each large value that this JVM has fetched. Thread-safe. */
final class TransferLog implements BroadcastListener {
    private static final int MAX_PENDING_FETCHES = 1000;

    private final long minSize;
    private final Cache<String, String> names =
            CacheBuilder.newBuilder().maximumSize(MAX_PENDING_FETCHES).build();

    TransferLog(long minSize) {
        this.minSize = minSize;
    }

    static void logPublished(String name, BroadcastInfo info, long elapsedNanos) {
        PluginLog.info(name + ": published " + Units.formatSize(info.size()) + " as "
                + Units.formatSize(info.wireSize()) + " in " + TimeUnit.NANOSECONDS.toMillis(elapsedNanos) + " ms");
    }

    static long getBytesFromHost(FetchProgress progress) {
        return progress.totalBytes() - progress.bytesFromOrigin() - progress.bytesFromPeers();
    }

    /** Makes the next fetch of this broadcast appear in the log under {@code name}. */
    void registerName(SparkBroadcastDescriptor descriptor, String name) {
        names.put(descriptor.broadcastId, name);
    }

    @Override
    public void onProgress(FetchProgress progress) {
        if (!progress.done()) {
            return;
        }
        String name = names.asMap().remove(progress.id().toString());
        if (name != null || progress.totalBytes() >= minSize) {
            PluginLog.info(
                    (name != null ? name : "Piececast handle " + progress.id().number())
                            + ": fetched " + Units.formatSize(progress.totalBytes())
                            + " in " + progress.elapsed().toMillis() + " ms: "
                            + Units.formatSize(progress.bytesFromOrigin()) + " from the origin, "
                            + Units.formatSize(progress.bytesFromPeers()) + " from peers, "
                            + Units.formatSize(getBytesFromHost(progress)) + " from this host");
        }
    }
}
