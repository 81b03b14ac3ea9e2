package io.piececast.feed.state;

import io.piececast.feed.protocol.FeedSecret;
import io.piececast.runtime.crypto.AesGcm;
import io.piececast.runtime.state.CorruptStateException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Protects one stored block, and binds it to a context such as its hash. A plain block is followed by a CRC-32C of the
 * context and the block. An encrypted one is a random nonce, the AES-GCM ciphertext and its tag. Thread-safe.
 */
final class BlockEnvelope {
    private final byte[] key;
    private final boolean isEncrypted;

    BlockEnvelope(FeedSecret secret, boolean isEncrypted) {
        this.key = Arrays.copyOf(secret.deriveKey("state"), AesGcm.KEY_LENGTH);
        this.isEncrypted = isEncrypted;
    }

    boolean isEncrypted() {
        return isEncrypted;
    }

    int getOverheadBytes() {
        return isEncrypted ? AesGcm.NONCE_LENGTH + AesGcm.TAG_LENGTH : Integer.BYTES;
    }

    /** Does not change the position of {@code block}, which is backed by an array. */
    byte[] wrap(byte[] context, ByteBuffer block) {
        ByteBuffer wrapped = ByteBuffer.allocate(block.remaining() + getOverheadBytes());
        if (isEncrypted) {
            byte[] nonce = Arrays.copyOf(FeedSecret.generateKey(), AesGcm.NONCE_LENGTH);
            AesGcm.getDefault().encrypt(key, nonce, context, block, wrapped.put(nonce));
        } else {
            wrapped.put(block.duplicate()).putInt(computeChecksum(context, block));
        }
        return wrapped.array();
    }

    /** {@code file} is for the error message. */
    byte[] unwrap(byte[] context, byte[] wrapped, Path file) throws CorruptStateException {
        int length = wrapped.length - getOverheadBytes();
        if (length < 0) {
            throw new CorruptStateException(file, "a block has only " + wrapped.length + " bytes");
        }
        if (!isEncrypted) {
            if (computeChecksum(context, ByteBuffer.wrap(wrapped, 0, length))
                    != ByteBuffer.wrap(wrapped).getInt(length)) {
                throw new CorruptStateException(file, "a block's checksum does not match");
            }
            return Arrays.copyOf(wrapped, length);
        }
        byte[] nonce = Arrays.copyOf(wrapped, AesGcm.NONCE_LENGTH);
        ByteBuffer ciphertext = ByteBuffer.wrap(wrapped).position(nonce.length);
        byte[] block = new byte[length];
        if (!AesGcm.getDefault().decrypt(key, nonce, context, ciphertext, ByteBuffer.wrap(block))) {
            throw new CorruptStateException(file, "it was changed, or encrypted under another secret");
        }
        return block;
    }

    private static int computeChecksum(byte[] context, ByteBuffer block) {
        CRC32C checksum = new CRC32C();
        checksum.update(context);
        checksum.update(block.duplicate());
        return (int) checksum.getValue();
    }
}
