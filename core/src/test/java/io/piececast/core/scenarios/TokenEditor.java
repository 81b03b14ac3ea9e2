package io.piececast.core.scenarios;

import io.piececast.BroadcastId;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.chunk.Secret;
import io.piececast.spi.Locator;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32C;

/** Decodes tokens, and builds well-formed tokens with other contents. */
final class TokenEditor {
    private static final String PREFIX = "pc1_";
    private static final int ID_OFFSET = 1 + "torrent".length();
    private static final int DETAILS_OFFSET = ID_OFFSET + 3 * Long.BYTES;

    private TokenEditor() {}

    static Manifest decodeManifest(String token) {
        ByteBuffer bytes = ByteBuffer.wrap(decodeBase64(token)).position(ID_OFFSET);
        BroadcastId id = new BroadcastId(new UUID(bytes.getLong(), bytes.getLong()), bytes.getLong());
        byte[] details = new byte[bytes.remaining() - Integer.BYTES];
        bytes.get(details);
        return Manifest.decode(new Locator(id, details));
    }

    static InetSocketAddress getOrigin(String token) {
        InetSocketAddress unresolved = decodeManifest(token).origins().get(0);
        return new InetSocketAddress(unresolved.getHostString(), unresolved.getPort());
    }

    static String withOrigins(String token, InetSocketAddress... origins) {
        Manifest original = decodeManifest(token);
        return withManifest(
                token,
                new Manifest(
                        original.id(), original.secret(), original.plugins(), original.layout(), List.of(origins)));
    }

    static String withSecret(String token, Secret secret) {
        Manifest original = decodeManifest(token);
        return withManifest(
                token, new Manifest(original.id(), secret, original.plugins(), original.layout(), original.origins()));
    }

    private static String withManifest(String token, Manifest manifest) {
        byte[] details = manifest.encode();
        ByteBuffer bytes = ByteBuffer.allocate(DETAILS_OFFSET + details.length + Integer.BYTES);
        bytes.put(decodeBase64(token), 0, DETAILS_OFFSET).put(details);
        CRC32C crc = new CRC32C();
        crc.update(bytes.slice(0, bytes.position()));
        byte[] encoded = bytes.putInt((int) crc.getValue()).array();
        return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(encoded);
    }

    private static byte[] decodeBase64(String token) {
        return Base64.getUrlDecoder().decode(token.substring(PREFIX.length()));
    }
}
