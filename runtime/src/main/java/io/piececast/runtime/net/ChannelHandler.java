package io.piececast.runtime.net;

import io.piececast.BroadcastId;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Receives one {@link Channel}'s authenticated messages, in order, under the {@link ProtocolLock}. */
public interface ChannelHandler {
    /** Finds the handler for each incoming message, under the lock. */
    interface Resolver {
        /** Returns null if the channel is not known here. */
        @Nullable
        ChannelHandler findHandler(PeerConnection connection, BroadcastId channelId);
    }

    Channel channel();

    /**
     * Both buffers are borrowed until the tasks that this step {@linkplain ProtocolLock#defer defers} have ended.
     *
     * @param payload what followed the message in its frame, usually nothing. It is not authenticated
     * @throws ProtocolException to close the connection
     */
    void onMessage(PeerConnection connection, ByteBuffer message, ByteBuffer payload) throws ProtocolException;

    /** The other end has dropped a message of this encrypted channel, which it does not know. Not authenticated. */
    default void onUnknownChannel(PeerConnection connection) {}
}
