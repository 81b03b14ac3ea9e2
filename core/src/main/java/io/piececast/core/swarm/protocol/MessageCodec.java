package io.piececast.core.swarm.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.core.swarm.policy.OverlayTopology;
import io.piececast.core.swarm.policy.PeerContact;
import io.piececast.core.swarm.protocol.Message.Ack;
import io.piececast.core.swarm.protocol.Message.Bitmap;
import io.piececast.core.swarm.protocol.Message.Cancel;
import io.piececast.core.swarm.protocol.Message.Destroyed;
import io.piececast.core.swarm.protocol.Message.DropPeer;
import io.piececast.core.swarm.protocol.Message.Have;
import io.piececast.core.swarm.protocol.Message.Join;
import io.piececast.core.swarm.protocol.Message.JoinResponse;
import io.piececast.core.swarm.protocol.Message.Needs;
import io.piececast.core.swarm.protocol.Message.Piece;
import io.piececast.core.swarm.protocol.Message.Reject;
import io.piececast.core.swarm.protocol.Message.Release;
import io.piececast.core.swarm.protocol.Message.Released;
import io.piececast.core.swarm.protocol.Message.Request;
import io.piececast.core.swarm.protocol.Message.Signal;
import io.piececast.core.swarm.protocol.Message.Unpersist;
import io.piececast.core.swarm.protocol.Message.Unpersisted;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.UnknownHostException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** The bytes of a {@link Message}: a type, and then its fields in order, big-endian. */
final class MessageCodec {
    private static final int MAX_TEXT_BYTES = 1024;
    private static final int FIRST_SIGNAL_TYPE = 32;
    private static final List<Signal> SIGNALS = List.of(Signal.values());

    private MessageCodec() {}

    static ByteBuffer encode(Message message) {
        ByteBuffer out = ByteBuffer.allocate(getMaxLength(message));
        switch (message) {
            case Piece m -> out.put((byte) 1).putInt(m.index()).put(toByte(m.pushed()));
            case Request m ->
                out.put((byte) 2).putInt(m.index()).putLong(m.mask()).put(toByte(m.bypassRateLimit()));
            case Have m -> {
                out.put((byte) 3);
                m.indexes().forEach(out::putInt);
            }
            case Ack m -> out.put((byte) 4).putInt(m.index()).putInt(m.kibPerSecond());
            case Cancel m -> out.put((byte) 5).putInt(m.index());
            case Reject m -> out.put((byte) 6).putInt(m.index());
            case Bitmap m -> out.put((byte) 7).put(m.indexes().toByteArray());
            case Join m -> {
                out.put((byte) 8)
                        .put(toByte(m.swarming()))
                        .put(toByte(m.selective()))
                        .putInt(m.firstMissingIndex());
                if (m.address() != null) {
                    writeAddress(m.address(), out);
                }
            }
            case JoinResponse m -> {
                out.put((byte) 9).putInt(m.epoch()).putInt(m.frontier());
                m.neighbours().forEach(contact -> writeAddress(contact.address(), writeId(contact.nodeId(), out)));
            }
            case Release m -> {
                out.put((byte) 10).putInt(m.requestId()).put(toByte(m.blocking()));
                writeText(Objects.toString(m.destroyCallSite(), ""), out.put(toByte(m.destroyCallSite() != null)));
            }
            case Released m -> out.put((byte) 11).putInt(m.requestId()).put(toByte(m.rejected()));
            case Unpersist m -> out.put((byte) 12).putInt(m.epoch());
            case Unpersisted m -> out.put((byte) 13).putInt(m.epoch());
            case Destroyed m -> writeText(m.callSite(), out.put((byte) 14));
            case DropPeer m -> writeId(m.nodeId(), out.put((byte) 15));
            case Needs m -> {
                out.put((byte) 16).putInt(m.masks().size());
                m.masks().forEach((index, mask) -> out.putInt(index).putLong(mask));
                out.put(m.present().toByteArray());
            }
            case Signal signal -> out.put((byte) (FIRST_SIGNAL_TYPE + SIGNALS.indexOf(signal)));
        }
        return out.flip();
    }

    /** Consumes all of {@code in}. Every piece index in the result is below {@code pieceCount}. */
    static Message decode(ByteBuffer in, int pieceCount) throws ProtocolException {
        try {
            int type = in.get();
            Message message = switch (type) {
                case 1 -> new Piece(readIndex(in, pieceCount), in.get() != 0);
                case 2 -> new Request(readIndex(in, pieceCount), in.getLong(), in.get() != 0);
                case 3 -> readHave(in, pieceCount);
                case 4 -> new Ack(readIndex(in, pieceCount), in.getInt());
                case 5 -> new Cancel(readIndex(in, pieceCount));
                case 6 -> new Reject(readIndex(in, pieceCount));
                case 7 -> readBitmap(in, pieceCount);
                case 8 ->
                    new Join(
                            in.get() != 0,
                            in.get() != 0,
                            readIndex(in, pieceCount + 1),
                            in.hasRemaining() ? readAddress(in) : null);
                case 9 -> new JoinResponse(in.getInt(), readIndex(in, pieceCount + 1), readContacts(in));
                case 10 ->
                    new Release(
                            in.getInt(),
                            in.get() != 0,
                            in.get() != 0 ? UTF_8.decode(in).toString() : null);
                case 11 -> new Released(in.getInt(), in.get() != 0);
                case 12 -> new Unpersist(in.getInt());
                case 13 -> new Unpersisted(in.getInt());
                case 14 -> new Destroyed(UTF_8.decode(in).toString());
                case 15 -> new DropPeer(readId(in));
                case 16 -> readNeeds(in, pieceCount);
                default -> SIGNALS.get(checkRange("signalIndex", type - FIRST_SIGNAL_TYPE, SIGNALS.size()));
            };
            if (in.hasRemaining()) {
                throw new ProtocolException("a message of type " + type + " has " + in.remaining() + " extra bytes");
            }
            return message;
        } catch (BufferUnderflowException | UnknownHostException e) {
            throw new ProtocolException("a message of length " + in.limit() + " is malformed");
        }
    }

    static int getMaxNeedsLength(int pieceCount, int maskCount) {
        return 8 + pieceCount / Byte.SIZE + (Integer.BYTES + Long.BYTES) * Math.min(maskCount, Needs.MAX_MASK_COUNT);
    }

    private static int getMaxLength(Message message) {
        return switch (message) {
            case Have have -> 8 + Integer.BYTES * have.indexes().size();
            case Bitmap bitmap -> 8 + bitmap.indexes().length() / Byte.SIZE;
            case Needs needs ->
                getMaxNeedsLength(needs.present().length(), needs.masks().size());
            case JoinResponse response -> 16 + 40 * response.neighbours().size();
            case Release _, Destroyed _ -> 16 + MAX_TEXT_BYTES;
            default -> 32;
        };
    }

    private static Have readHave(ByteBuffer in, int pieceCount) throws ProtocolException {
        List<Integer> indexes = new ArrayList<>();
        while (in.hasRemaining()) {
            indexes.add(readIndex(in, pieceCount));
        }
        return new Have(indexes);
    }

    private static Needs readNeeds(ByteBuffer in, int pieceCount) throws ProtocolException {
        Map<Integer, Long> masks = new HashMap<>();
        for (int remaining = checkRange("maskCount", in.getInt(), Needs.MAX_MASK_COUNT + 1);
                remaining > 0;
                remaining--) {
            masks.put(readIndex(in, pieceCount), in.getLong());
        }
        return new Needs(readBitmap(in, pieceCount).indexes(), masks);
    }

    private static Bitmap readBitmap(ByteBuffer in, int pieceCount) throws ProtocolException {
        BitSet indexes = BitSet.valueOf(in);
        in.position(in.limit());
        checkRange("bitmapLength", indexes.length(), pieceCount + 1);
        return new Bitmap(indexes);
    }

    private static List<PeerContact> readContacts(ByteBuffer in) throws UnknownHostException, ProtocolException {
        List<PeerContact> contacts = new ArrayList<>();
        while (in.hasRemaining()) {
            checkRange("contactIndex", contacts.size(), OverlayTopology.DEGREE);
            contacts.add(new PeerContact(readId(in), readAddress(in)));
        }
        return contacts;
    }

    private static ByteBuffer writeId(UUID id, ByteBuffer out) {
        return out.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
    }

    private static UUID readId(ByteBuffer in) {
        return new UUID(in.getLong(), in.getLong());
    }

    private static void writeAddress(InetSocketAddress address, ByteBuffer out) {
        byte[] host = address.getAddress().getAddress();
        out.put((byte) host.length).put(host).putChar((char) address.getPort());
    }

    private static InetSocketAddress readAddress(ByteBuffer in) throws UnknownHostException {
        byte[] host = new byte[Byte.toUnsignedInt(in.get())];
        in.get(host);
        return new InetSocketAddress(InetAddress.getByAddress(host), in.getChar());
    }

    private static void writeText(String text, ByteBuffer out) {
        byte[] bytes = text.getBytes(UTF_8);
        out.put(bytes, 0, Math.min(bytes.length, MAX_TEXT_BYTES));
    }

    private static byte toByte(boolean value) {
        return (byte) (value ? 1 : 0);
    }

    private static int readIndex(ByteBuffer in, int bound) throws ProtocolException {
        return checkRange("pieceIndex", in.getInt(), bound);
    }

    private static int checkRange(String name, int value, int bound) throws ProtocolException {
        if (value < 0 || value >= bound) {
            throw new ProtocolException(name + " " + value + " is outside [0, " + bound + ")");
        }
        return value;
    }
}
