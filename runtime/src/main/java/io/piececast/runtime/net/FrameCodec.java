package io.piececast.runtime.net;

import io.piececast.BroadcastId;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.zip.CRC32C;

/**
 * Encodes and decodes one connection's frames. Frames that are read start at position 0.
 *
 * <pre>
 * hello            magic, version, node id, random value, CRC-32C      first in each direction
 * PING, PONG       kind
 * UNKNOWN_CHANNEL  kind, channel id, CRC-32C
 * AUTHENTICATED,   kind, channel id, CRC-32C, length,
 * ENCRYPTED        messages (each after its length), tag, payload
 * </pre>
 *
 * The tag also covers the sender's and the receiver's random values and the frame's number, so a frame is valid only
 * once, at one position, in one direction of one connection.
 */
final class FrameCodec {
    static final byte PING = 1;
    static final byte PONG = 2;
    static final byte AUTHENTICATED = 3;
    static final byte ENCRYPTED = 4;
    static final byte UNKNOWN_CHANNEL = 5;

    private static final int MAGIC = 0x50435354;
    private static final int VERSION = 2;
    private static final int UUID_LENGTH = 16;
    private static final int RANDOM_LENGTH = 16;
    private static final int HELLO_LENGTH = 3 * Integer.BYTES + UUID_LENGTH + RANDOM_LENGTH;
    private static final int ADDRESS_LENGTH = 1 + UUID_LENGTH + Long.BYTES + Integer.BYTES;
    private static final int HEADER_LENGTH = ADDRESS_LENGTH + Integer.BYTES;

    private final byte[] localRandom = new byte[RANDOM_LENGTH];

    /** The sender's random value, the receiver's, and the number of the latest frame. */
    private final byte[] outgoingContext = new byte[2 * RANDOM_LENGTH + Long.BYTES];

    private final byte[] incomingContext = new byte[2 * RANDOM_LENGTH + Long.BYTES];

    FrameCodec(RandomGenerator secureRandom) {
        secureRandom.nextBytes(localRandom);
    }

    ByteBuffer encodeHello(UUID nodeId) {
        ByteBuffer frame = ByteBuffer.allocate(HELLO_LENGTH).putInt(MAGIC).putInt(VERSION);
        return appendChecksum(putUuid(frame, nodeId).put(localRandom)).flip();
    }

    /** Returns the node id that the other end claims. */
    UUID decodeHello(ByteBuffer frame) throws ProtocolException {
        if (frame.remaining() < 2 * Integer.BYTES || frame.getInt() != MAGIC) {
            throw new ProtocolException("the other side is not Piececast");
        }
        int version = frame.getInt();
        if (version != VERSION || frame.limit() != HELLO_LENGTH) {
            throw new ProtocolException("the other side speaks protocol " + version + " and this one " + VERSION
                    + "; use one version of Piececast on both");
        }
        UUID nodeId = new UUID(frame.getLong(), frame.getLong());
        byte[] remoteRandom = new byte[RANDOM_LENGTH];
        requireChecksum(frame.get(remoteRandom));
        if (Arrays.equals(localRandom, remoteRandom)) {
            throw new ProtocolException("the other side echoes what it is sent");
        }
        ByteBuffer.wrap(outgoingContext).put(localRandom).put(remoteRandom);
        ByteBuffer.wrap(incomingContext).put(remoteRandom).put(localRandom);
        return nodeId;
    }

    static ByteBuffer encodeUnknownChannel(BroadcastId channelId) {
        return putAddress(ByteBuffer.allocate(ADDRESS_LENGTH), UNKNOWN_CHANNEL, channelId)
                .flip();
    }

    /** Consumes {@code messages}. Frames must be sent in the order in which they were encoded. */
    ByteBuffer encodeMessages(Channel channel, List<ByteBuffer> messages) {
        int length = 0;
        for (ByteBuffer message : messages) {
            length += Integer.BYTES + message.remaining();
        }
        ByteBuffer frame = ByteBuffer.allocate(HEADER_LENGTH + length + Channel.TAG_LENGTH);
        putAddress(frame, channel.isEncrypted() ? ENCRYPTED : AUTHENTICATED, channel.id())
                .putInt(length);
        for (ByteBuffer message : messages) {
            frame.putInt(message.remaining()).put(message);
        }
        incrementFrameNumber(outgoingContext);
        channel.protect(outgoingContext, frame, HEADER_LENGTH);
        return frame.flip();
    }

    /** Returns the channel that a frame names, and counts the frame if it holds messages. */
    BroadcastId decodeChannelId(ByteBuffer frame) throws ProtocolException {
        byte kind = frame.hasRemaining() ? frame.get() : 0;
        boolean hasMessages = kind == AUTHENTICATED || kind == ENCRYPTED;
        int minLength = hasMessages ? HEADER_LENGTH + Channel.TAG_LENGTH : ADDRESS_LENGTH;
        if (frame.limit() < minLength || !(hasMessages || kind == UNKNOWN_CHANNEL)) {
            throw new ProtocolException("a frame of kind " + kind + " and length " + frame.limit() + " is malformed");
        }
        if (hasMessages) {
            incrementFrameNumber(incomingContext);
        }
        BroadcastId channelId = new BroadcastId(new UUID(frame.getLong(), frame.getLong()), frame.getLong());
        requireChecksum(frame);
        return channelId;
    }

    /** Continues from {@link #decodeChannelId}, and leaves {@code frame} at its payload. */
    List<ByteBuffer> decodeMessages(Channel channel, ByteBuffer frame) throws ProtocolException {
        int length = requireLength("messagesLength", frame.getInt(), frame.remaining() - Channel.TAG_LENGTH);
        ByteBuffer content = channel.verify(incomingContext, frame, HEADER_LENGTH, HEADER_LENGTH + length);
        if (content == null) {
            throw new ProtocolException("a frame is corrupt, or its sender lacks the secret");
        }
        frame.position(HEADER_LENGTH + length + Channel.TAG_LENGTH);
        List<ByteBuffer> messages = new ArrayList<>();
        while (content.hasRemaining()) {
            int declared = content.remaining() < Integer.BYTES ? -1 : content.getInt();
            int messageLength = requireLength("messageLength", declared, content.remaining());
            messages.add(content.slice(content.position(), messageLength));
            content.position(content.position() + messageLength);
        }
        return messages;
    }

    private static int requireLength(String name, int length, int max) throws ProtocolException {
        if (length < 0 || length > max) {
            throw new ProtocolException(name + " " + length + " is outside [0, " + max + "]");
        }
        return length;
    }

    private static void incrementFrameNumber(byte[] context) {
        int index = context.length - 1;
        while (++context[index] == 0) {
            index--;
        }
    }

    private static ByteBuffer putAddress(ByteBuffer frame, byte kind, BroadcastId channelId) {
        return appendChecksum(putUuid(frame.put(kind), channelId.manager()).putLong(channelId.number()));
    }

    private static ByteBuffer putUuid(ByteBuffer frame, UUID id) {
        return frame.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
    }

    /** No tag can be checked before the id is known, and a corrupt id would pass for another channel or node. */
    private static ByteBuffer appendChecksum(ByteBuffer frame) {
        return frame.putInt(computeChecksum(frame));
    }

    private static void requireChecksum(ByteBuffer frame) throws ProtocolException {
        if (computeChecksum(frame) != frame.getInt()) {
            throw new ProtocolException("a frame's header is corrupt");
        }
    }

    private static int computeChecksum(ByteBuffer frame) {
        CRC32C crc = new CRC32C();
        crc.update(frame.slice(0, frame.position()));
        return (int) crc.getValue();
    }
}
