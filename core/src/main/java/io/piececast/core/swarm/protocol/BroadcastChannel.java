package io.piececast.core.swarm.protocol;

import io.piececast.BroadcastId;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.core.chunk.Secret;
import io.piececast.runtime.net.Channel;
import io.piececast.runtime.net.PeerConnection;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** Encodes and decodes one broadcast's messages on its {@link Channel}. */
record BroadcastChannel(Channel channel, int pieceCount) {
    static BroadcastChannel create(Manifest manifest) {
        PieceLayout layout = manifest.layout();
        int maxContentLength = Math.max(
                layout.maxEncryptedLength(),
                MessageCodec.getMaxNeedsLength(layout.pieceCount(), layout.isDurable() ? layout.pieceCount() : 0));
        return new BroadcastChannel(
                Channel.createAuthenticated(manifest.id(), manifest.secret().toBytes(), maxContentLength),
                layout.pieceCount());
    }

    /** For a broadcast that has ended, whose secret the origin can still derive. */
    static BroadcastChannel createForDestroyed(BroadcastId id, Secret secret) {
        return new BroadcastChannel(Channel.createAuthenticated(id, secret.toBytes(), 0), PieceLayout.MAX_PIECES);
    }

    BroadcastId id() {
        return channel.id();
    }

    void send(PeerConnection connection, Message message) {
        connection.send(channel, MessageCodec.encode(message));
    }

    Message decode(ByteBuffer message) throws ProtocolException {
        return MessageCodec.decode(message, pieceCount);
    }
}
