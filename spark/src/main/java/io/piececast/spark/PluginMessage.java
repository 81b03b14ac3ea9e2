package io.piececast.spark;

import java.io.Serializable;
import org.apache.spark.util.Utils;

/**
 * What an executor's plugin and the driver's exchange through Spark's RPC. Messages are sent as bytes, since the RPC layer
 * deserializes with Spark's own class loader, which does not see a jar from {@code --jars}.
 */
sealed interface PluginMessage extends Serializable {
    /** Asks how to fetch a URL of the driver's file server. The reply is a {@link FileOffer} or a {@link FileStatus}. */
    record FileRequest(String url) implements PluginMessage {}

    record FileOffer(SparkBroadcastDescriptor descriptor) implements PluginMessage {}

    enum FileStatus implements PluginMessage {
        /** The driver still reads the file. Ask again. */
        PENDING,
        USE_STOCK
    }

    /** An executor has all pieces of a broadcast. */
    record FetchReport(
            String broadcastId,
            String executorId,
            long bytesFromOrigin,
            long bytesFromPeers,
            long bytesFromHost,
            long elapsedNanos)
            implements PluginMessage {}

    /** An executor has fetched and decoded a value, in {@code elapsedNanos} for both. */
    record ReadReport(String broadcastId, String executorId, long elapsedNanos) implements PluginMessage {}

    static PluginMessage decode(Object bytes) {
        return Utils.deserialize((byte[]) bytes, PluginMessage.class.getClassLoader());
    }

    default byte[] encode() {
        return Utils.serialize(this);
    }
}
