package io.piececast.core.swarm.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import io.piececast.core.swarm.policy.OverlayTopology;
import io.piececast.core.swarm.policy.PeerContact;
import io.piececast.runtime.Mutations;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MessageCodecTest {
    static final int PIECE_COUNT = 100;

    /** One of each kind, or more. */
    static List<Message> createSamples() {
        InetSocketAddress v4 = new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 65_535);
        InetSocketAddress v6 = new InetSocketAddress(InetAddresses.forString("::1"), 1);
        List<Message> all = new ArrayList<>(List.of(Message.Signal.values()));
        all.addAll(List.of(
                new Message.Join(true, true, PIECE_COUNT, v4),
                new Message.Join(true, false, 0, v6),
                new Message.Join(false, false, 0, null),
                new Message.JoinResponse(
                        7,
                        PIECE_COUNT,
                        Collections.nCopies(OverlayTopology.DEGREE, new PeerContact(new UUID(1, 2), v6))),
                new Message.Ack(PIECE_COUNT - 1, 50_000),
                new Message.Release(1, true, "Caf\u00e9.java:7"),
                new Message.Release(2, false, null),
                new Message.Released(1, true),
                new Message.DropPeer(new UUID(3, 4)),
                new Message.Unpersist(3),
                new Message.Unpersisted(3),
                new Message.Destroyed("Main.java:1"),
                new Message.Bitmap(BitSet.valueOf(new long[] {-1, 5})),
                new Message.Have(List.of(0, 5, PIECE_COUNT - 1)),
                new Message.Request(4, 0b101, true),
                new Message.Needs(BitSet.valueOf(new long[] {0b1010}), Map.of(0, 6L, 2, 1L)),
                new Message.Cancel(4),
                new Message.Reject(4),
                new Message.Piece(4, true)));
        return all;
    }

    @Test
    void everyKindOfMessageRoundTrips() throws ProtocolException {
        Class<?>[] kinds = Stream.of(Message.class, Message.PeerMessage.class)
                .flatMap(type -> Stream.of(type.getPermittedSubclasses()))
                .filter(type -> !type.isInterface())
                .toArray(Class<?>[]::new);
        assertThat(createSamples()).extracting(Object::getClass).contains(kinds);
        for (Message message : createSamples()) {
            assertThat(decode(encode(message))).isEqualTo(message);
        }
    }

    @Test
    void anOverlongCallSiteIsTruncated() throws ProtocolException {
        assertThat(((Message.Destroyed) decode(encode(new Message.Destroyed("x".repeat(100_000))))).callSite())
                .hasSize(1024);
    }

    @Test
    void corruptionGivesAProtocolErrorOrIndexesInRange() {
        SplittableRandom random = new SplittableRandom(13);
        List<Message> samples = createSamples();
        int rejectedCount = 0;
        for (int round = 0; round < 40_000; round++) {
            try {
                Message message = decode(Mutations.mutate(encode(samples.get(round % samples.size())), random));
                assertThat(listIndexes(message)).as("%s", message).allMatch(index -> index >= 0 && index < PIECE_COUNT);
            } catch (ProtocolException e) {
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isBetween(20_000, 39_000);
    }

    private static List<Integer> listIndexes(Message message) {
        if (message instanceof Message.Have have) {
            return have.indexes();
        } else if (message instanceof Message.Bitmap bitmap) {
            return bitmap.indexes().stream().boxed().toList();
        }
        return Pattern.compile("index=(-?\\d+)")
                .matcher(message.toString())
                .results()
                .map(found -> Integer.valueOf(found.group(1)))
                .toList();
    }

    private static byte[] encode(Message message) {
        ByteBuffer encoded = MessageCodec.encode(message);
        byte[] bytes = new byte[encoded.remaining()];
        encoded.get(bytes);
        return bytes;
    }

    private static Message decode(byte[] bytes) throws ProtocolException {
        return MessageCodec.decode(ByteBuffer.wrap(bytes), PIECE_COUNT);
    }
}
