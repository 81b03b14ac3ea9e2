package io.piececast.core.chunk;

import io.piececast.runtime.crypto.AesGcm;
import io.piececast.spi.support.ByteArrayPool;
import java.nio.ByteBuffer;
import java.security.SecureRandom;

/**
 * Encrypts and decrypts one broadcast's pieces. Thread-safe.
 *
 * <p>An encrypted piece is a version byte, a byte of flags, a random nonce and one AES-GCM message. The associated data
 * is the version, the flags and the piece's index.
 */
public final class PieceCipher {
    public static final int COMPRESSED = 1;

    /** The bytes differ from those that the origin stored, so they never enter a group that a host shares. */
    public static final int REENCRYPTED = 2;

    /** A slice of a durable value's root index, and no piece of the value. */
    public static final int ROOT = 4;

    private static final byte VERSION = 3;
    private static final int NONCE_OFFSET = 2;
    private static final int HEADER_LENGTH = NONCE_OFFSET + AesGcm.NONCE_LENGTH;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] key;

    public PieceCipher(Secret secret) {
        this.key = secret.derivePieceKey();
    }

    public static int encryptedLength(int contentLength) {
        return HEADER_LENGTH + contentLength + AesGcm.TAG_LENGTH;
    }

    /** Returns what the header claims, which only decryption verifies. */
    public static int getFlags(ByteBuffer encrypted) {
        return encrypted.remaining() < HEADER_LENGTH ? 0 : encrypted.get(encrypted.position() + 1);
    }

    /** Returns the encrypted piece, as a view of {@code target}. {@code content} is array-backed. */
    public ByteBuffer encrypt(int index, int flags, ByteBuffer content, byte[] target) {
        byte[] nonce = new byte[AesGcm.NONCE_LENGTH];
        RANDOM.nextBytes(nonce);
        ByteBuffer encrypted = ByteBuffer.wrap(target, 0, encryptedLength(content.remaining()))
                .put(VERSION)
                .put((byte) flags)
                .put(nonce);
        AesGcm.getDefault().encrypt(key, nonce, createAssociatedData(encrypted, 0, index), content, encrypted);
        return encrypted.rewind();
    }

    /**
     * Decrypts a piece into the remaining bytes of the array-backed {@code target}, whose position stays.
     *
     * @param buffers supplies an array if {@code encrypted} has none
     * @return the length of the content, or -1 if the piece is corrupt or does not fit
     */
    public int decrypt(int index, ByteBuffer encrypted, ByteBuffer target, ByteArrayPool buffers) {
        int length = encrypted.remaining() - encryptedLength(0);
        if (length < 0 || length > target.remaining()) {
            return -1;
        }
        if (!encrypted.hasArray()) {
            byte[] copy = buffers.acquire(encryptedLength(target.remaining()));
            encrypted.get(encrypted.position(), copy, 0, encrypted.remaining());
            int result = decrypt(index, ByteBuffer.wrap(copy, 0, encrypted.remaining()), target, buffers);
            buffers.release(copy);
            return result;
        }
        byte[] nonce = new byte[AesGcm.NONCE_LENGTH];
        ByteBuffer message = encrypted
                .duplicate()
                .position(encrypted.position() + NONCE_OFFSET)
                .get(nonce);
        byte[] associatedData = createAssociatedData(encrypted, encrypted.position(), index);
        return AesGcm.getDefault().decrypt(key, nonce, associatedData, message, target.slice(target.position(), length))
                ? length
                : -1;
    }

    private static byte[] createAssociatedData(ByteBuffer encrypted, int offset, int index) {
        return ByteBuffer.allocate(NONCE_OFFSET + Integer.BYTES)
                .putShort(encrypted.getShort(offset))
                .putInt(index)
                .array();
    }
}
