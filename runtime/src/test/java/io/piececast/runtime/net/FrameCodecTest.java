package io.piececast.runtime.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piececast.BroadcastId;
import io.piececast.runtime.Mutations;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "encrypted={0}")
@ValueSource(booleans = {false, true})
class FrameCodecTest {
    private static final int HEADER_LENGTH = 29 + Integer.BYTES;
    private static final int RANDOM_LENGTH = 16;
    private static final UUID NODE_ID = new UUID(1, 2);
    private static final List<ByteBuffer> MESSAGE =
            List.of(ByteBuffer.wrap("a recognizable message".getBytes(StandardCharsets.US_ASCII)));

    private final SplittableRandom random = new SplittableRandom(14);
    private final boolean encrypted;
    private final Channel channel;
    private FrameCodec sender;
    private FrameCodec receiver;

    FrameCodecTest(boolean encrypted) {
        this.encrypted = encrypted;
        this.channel = createChannel();
    }

    @BeforeEach
    void connect() throws ProtocolException {
        sender = new FrameCodec(random);
        receiver = new FrameCodec(random);
        assertThat(receiver.decodeHello(sender.encodeHello(NODE_ID))).isEqualTo(NODE_ID);
        sender.decodeHello(receiver.encodeHello(NODE_ID));
    }

    @Test
    void aFrameIsDecodedAsItWasSentOrRejected() throws ProtocolException {
        for (int round = 0; round < 5000; round++) {
            connect();
            List<ByteBuffer> messages = createMessages();
            assertThat(decode(receiver, encode(channel, messages))).isEqualTo(messages);

            byte[] frame = encode(channel, messages);
            byte[] corrupt = Mutations.mutate(frame, random);
            // Bytes after the tag are the payload, which the tag does not cover.
            if (Arrays.mismatch(frame, corrupt) < frame.length) {
                assertRejected(receiver, corrupt);
            }
        }
    }

    @Test
    void aFrameIsValidOnceInOrderOnItsConnectionAndInItsDirection() throws ProtocolException {
        byte[] first = encode(channel, MESSAGE);
        assertRejected(sender, first);
        assertThat(decode(receiver, first)).isEqualTo(MESSAGE);
        assertRejected(receiver, first);

        FrameCodec otherConnection = new FrameCodec(random);
        otherConnection.decodeHello(sender.encodeHello(NODE_ID));
        assertRejected(otherConnection, first);

        connect();
        encode(channel, MESSAGE);
        assertRejected(receiver, encode(channel, MESSAGE));
    }

    @Test
    void onlyAnEncryptedChannelHidesItsMessages() {
        String frame = new String(encode(channel, MESSAGE), StandardCharsets.ISO_8859_1);
        assertThat(frame.contains("recognizable")).isEqualTo(!encrypted);
    }

    @Test
    void malformedMessagesWithAValidTagCauseOnlyAProtocolException() throws ProtocolException {
        int rejectedCount = 0;
        for (int round = 0; round < 5000; round++) {
            connect();
            byte[] header = Arrays.copyOf(encode(channel, MESSAGE), HEADER_LENGTH - Integer.BYTES);
            byte[] content = Mutations.mutate(new byte[] {0, 0, 0, 1, 7, 0, 0, 0, 2, 8, 9}, random);
            ByteBuffer frame = ByteBuffer.allocate(HEADER_LENGTH + content.length + Channel.TAG_LENGTH);
            ByteBuffer context = ByteBuffer.allocate(2 * RANDOM_LENGTH + Long.BYTES);
            for (FrameCodec side : List.of(sender, receiver)) {
                ByteBuffer hello = side.encodeHello(NODE_ID);
                context.put(hello.slice(hello.limit() - Integer.BYTES - RANDOM_LENGTH, RANDOM_LENGTH));
            }
            channel.protect(
                    context.putLong(1).array(),
                    frame.put(header).putInt(content.length).put(content),
                    HEADER_LENGTH);
            try {
                decode(receiver, frame.array());
            } catch (ProtocolException e) {
                assertThat(e).hasMessageContaining("messageLength");
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isBetween(2500, 4999);
    }

    @Test
    void aFrameWithAnotherSecretIsRejected() {
        assertRejected(receiver, encode(createChannel(), MESSAGE));
    }

    @Test
    void aHelloIsRejectedIfItIsCorruptOrAnEcho() {
        byte[] hello = sender.encodeHello(NODE_ID).array();
        assertThatThrownBy(() -> sender.decodeHello(ByteBuffer.wrap(hello))).hasMessageContaining("echoes");
        for (int round = 0; round < 5000; round++) {
            byte[] corrupt = Mutations.mutate(hello, random);
            Throwable failure = catchThrowable(() -> new FrameCodec(random).decodeHello(ByteBuffer.wrap(corrupt)));
            if (Arrays.equals(hello, corrupt)) {
                assertThat(failure).isNull();
            } else {
                assertThat(failure).isInstanceOf(ProtocolException.class);
            }
        }
    }

    private Channel createChannel() {
        BroadcastId id = new BroadcastId(NODE_ID, 3);
        byte[] secret = Mutations.randomBytes(random, 32);
        return encrypted ? Channel.createEncrypted(id, secret, 0) : Channel.createAuthenticated(id, secret, 0);
    }

    private List<ByteBuffer> createMessages() {
        return Stream.generate(() -> ByteBuffer.wrap(Mutations.randomBytes(random, random.nextInt(40))))
                .limit(random.nextInt(1, 4))
                .toList();
    }

    private byte[] encode(Channel target, List<ByteBuffer> messages) {
        return sender.encodeMessages(
                        target, messages.stream().map(ByteBuffer::duplicate).toList())
                .array();
    }

    private List<ByteBuffer> decode(FrameCodec side, byte[] bytes) throws ProtocolException {
        ByteBuffer frame = ByteBuffer.wrap(bytes);
        side.decodeChannelId(frame);
        return side.decodeMessages(channel, frame);
    }

    private void assertRejected(FrameCodec side, byte[] frame) {
        assertThatThrownBy(() -> decode(side, frame)).isInstanceOf(ProtocolException.class);
    }
}
