package io.piececast.core.chunk;

import com.google.common.hash.HashCode;
import io.piececast.BroadcastId;
import io.piececast.InvalidTokenException;
import io.piececast.spi.Locator;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * The description of a broadcast that its handle carries.
 *
 * @param origins where the origin listens, unresolved
 */
public record Manifest(
        BroadcastId id, Secret secret, Plugins plugins, PieceLayout layout, List<InetSocketAddress> origins) {
    private static final int VERSION = 3;

    /** The names of the plugins that a receiver must use. */
    public record Plugins(String transport, String codec, String serializer, String format) {}

    /** Returns the details of this broadcast's {@link Locator}. */
    public byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(VERSION);
            out.write(secret.toBytes());
            for (String name : List.of(plugins.transport(), plugins.codec(), plugins.serializer(), plugins.format())) {
                out.writeUTF(name);
            }
            out.writeInt(layout.pieceSize());
            out.writeLong(layout.size());
            out.writeLong(layout.wireSize());
            ContentPin pin = layout.pin();
            out.writeBoolean(pin != null);
            if (pin != null) {
                out.writeInt(pin.pieceCount());
                out.writeInt(pin.chunkSize());
                out.write(pin.digest().asBytes());
            }
            out.writeByte(origins.size());
            for (InetSocketAddress origin : origins) {
                out.writeUTF(origin.getHostString());
                out.writeShort(origin.getPort());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Reads what {@link #encode} wrote, or throws {@link InvalidTokenException}. */
    public static Manifest decode(Locator locator) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(locator.details()))) {
            int version = in.readUnsignedByte();
            if (version != VERSION) {
                throw new InvalidTokenException(
                        "This handle has torrent format " + version + ", and this Piececast reads format " + VERSION
                                + ". Use the origin's version of Piececast here.");
            }
            Secret secret = new Secret(in.readNBytes(Secret.LENGTH));
            Plugins plugins = new Plugins(in.readUTF(), in.readUTF(), in.readUTF(), in.readUTF());
            PieceLayout layout =
                    new PieceLayout(in.readInt(), in.readLong(), in.readLong(), in.readBoolean() ? readPin(in) : null);
            List<InetSocketAddress> origins = new ArrayList<>();
            for (int remaining = in.readUnsignedByte(); remaining > 0; remaining--) {
                origins.add(InetSocketAddress.createUnresolved(in.readUTF(), in.readUnsignedShort()));
            }
            if (origins.isEmpty() || in.available() > 0) {
                throw new IOException("wrong length");
            }
            return new Manifest(locator.id(), secret, plugins, layout, origins);
        } catch (IOException | IllegalArgumentException e) {
            throw new InvalidTokenException("This token is corrupt: it does not describe a broadcast.");
        }
    }

    private static ContentPin readPin(DataInputStream in) throws IOException {
        return new ContentPin(in.readInt(), in.readInt(), HashCode.fromBytes(in.readNBytes(ContentPin.HASH_LENGTH)));
    }
}
