package io.piececast.runtime.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.BroadcastId;
import io.piececast.runtime.crypto.AesGcm;
import io.piececast.runtime.crypto.Hkdf;
import io.piececast.runtime.crypto.MessageAuthenticator;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The address and keys of one stream of messages: a broadcast's, or a feed's. Many channels share a connection, and only
 * holders of a channel's secret can send on it. Immutable.
 */
public final class Channel {
    /** The largest frame that a connection may send before it has authenticated on some channel. */
    public static final int DEFAULT_MAX_FRAME_SIZE = 4096;

    static final int TAG_LENGTH = 16;

    private static final byte[] MAC_KEY_INFO = "piececast control".getBytes(UTF_8);
    private static final byte[] FRAME_KEY_INFO = "piececast frame".getBytes(UTF_8);

    private final BroadcastId id;
    private final byte[] secret;
    private final int maxFrameSize;

    /** Null if the channel is encrypted. */
    private final @Nullable MessageAuthenticator mac;

    private Channel(BroadcastId id, byte[] secret, int maxContentLength, @Nullable MessageAuthenticator mac) {
        this.id = id;
        this.secret = secret.clone();
        this.maxFrameSize = DEFAULT_MAX_FRAME_SIZE + maxContentLength;
        this.mac = mac;
    }

    /**
     * Returns a channel whose messages are authenticated, and readable on the wire.
     *
     * @param secret 32 uniformly random bytes
     * @param maxContentLength the length of the largest message or payload, or 0 if all are under 2 KiB
     */
    public static Channel createAuthenticated(BroadcastId id, byte[] secret, int maxContentLength) {
        byte[] key = Hkdf.expand(secret, MAC_KEY_INFO, MessageAuthenticator.KEY_LENGTH);
        return new Channel(id, secret, maxContentLength, new MessageAuthenticator(key));
    }

    /**
     * As {@link #createAuthenticated}, but messages are encrypted too, and an end that does not know the channel says so
     * ({@link ChannelHandler#onUnknownChannel}). The first message to an end must be under 2 KiB.
     */
    public static Channel createEncrypted(BroadcastId id, byte[] secret, int maxContentLength) {
        return new Channel(id, secret, maxContentLength, null);
    }

    public BroadcastId id() {
        return id;
    }

    int maxFrameSize() {
        return maxFrameSize;
    }

    boolean isEncrypted() {
        return mac == null;
    }

    /**
     * Appends the tag to {@code frame}, and encrypts its messages in place if this channel is encrypted.
     *
     * @param context unique to this frame among all that are ever sent on this channel
     * @param frame positioned after its messages, which start at {@code headerLength}
     */
    void protect(byte[] context, ByteBuffer frame, int headerLength) {
        if (mac != null) {
            frame.put(mac.sign(concatenate(context, frame, frame.position())));
            return;
        }
        ByteBuffer plaintext = copyRange(frame, headerLength, frame.position());
        byte[] header = concatenate(context, frame, headerLength);
        frame.position(headerLength);
        AesGcm.getDefault().encrypt(deriveFrameKey(context), new byte[AesGcm.NONCE_LENGTH], header, plaintext, frame);
        frame.position(headerLength + plaintext.remaining() + TAG_LENGTH);
    }

    /** Returns the messages between {@code headerLength} and {@code tagOffset}, or null if the tag does not match. */
    @Nullable
    ByteBuffer verify(byte[] context, ByteBuffer frame, int headerLength, int tagOffset) {
        if (mac != null) {
            byte[] tag = new byte[TAG_LENGTH];
            frame.get(tagOffset, tag);
            return MessageDigest.isEqual(tag, mac.sign(concatenate(context, frame, tagOffset)))
                    ? frame.slice(headerLength, tagOffset - headerLength)
                    : null;
        }
        ByteBuffer ciphertext = copyRange(frame, headerLength, tagOffset + TAG_LENGTH);
        ByteBuffer plaintext = ByteBuffer.allocate(tagOffset - headerLength);
        byte[] header = concatenate(context, frame, headerLength);
        return AesGcm.getDefault()
                        .decrypt(deriveFrameKey(context), new byte[AesGcm.NONCE_LENGTH], header, ciphertext, plaintext)
                ? plaintext
                : null;
    }

    /** One key for each frame, so a constant nonce is safe and a connection keeps no state for a channel. */
    private byte[] deriveFrameKey(byte[] context) {
        byte[] info = concatenate(context, ByteBuffer.wrap(FRAME_KEY_INFO), FRAME_KEY_INFO.length);
        return Hkdf.expand(secret, info, AesGcm.KEY_LENGTH);
    }

    private static byte[] concatenate(byte[] prefix, ByteBuffer source, int length) {
        byte[] bytes = Arrays.copyOf(prefix, prefix.length + length);
        source.get(0, bytes, prefix.length, length);
        return bytes;
    }

    private static ByteBuffer copyRange(ByteBuffer source, int from, int to) {
        return ByteBuffer.allocate(to - from).put(0, source, from, to - from);
    }
}
