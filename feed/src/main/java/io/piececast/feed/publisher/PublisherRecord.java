package io.piececast.feed.publisher;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.piececast.feed.protocol.FeedSecret;
import java.util.Optional;

/**
 * What a restarted publisher needs for the same token. It is stored data: the port as an unsigned short, the factory in
 * modified UTF-8, and the secret after its length in one byte.
 *
 * @param factory the name of the factory whose streams are stored
 * @param secret empty if {@code piececast.feed.secret} gives it, which is never stored
 */
record PublisherRecord(int port, String factory, Optional<FeedSecret> secret) {
    static final String NAME = "identity";

    byte[] encode() {
        byte[] key = secret.map(FeedSecret::getBytes).orElse(new byte[0]);
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        out.writeShort(port);
        out.writeUTF(factory);
        out.writeByte(key.length);
        out.write(key);
        return out.toByteArray();
    }

    /** {@code bytes} have been verified. */
    static PublisherRecord decode(byte[] bytes) {
        ByteArrayDataInput in = ByteStreams.newDataInput(bytes);
        int port = in.readUnsignedShort();
        String factory = in.readUTF();
        byte[] key = new byte[in.readUnsignedByte()];
        in.readFully(key);
        return new PublisherRecord(
                port, factory, key.length == 0 ? Optional.empty() : Optional.of(new FeedSecret(key)));
    }
}
