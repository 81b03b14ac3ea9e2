package io.piececast.runtime.crypto;

import java.nio.ByteBuffer;

/**
 * AES-128-GCM. Thread-safe.
 *
 * <p>Buffers are borrowed, distinct and backed by accessible arrays. A call reads the remaining bytes of {@code source},
 * writes from the position of {@code target}, and changes the position and limit of neither.
 */
public interface AesGcm {
    int KEY_LENGTH = 16;
    int NONCE_LENGTH = 12;
    int TAG_LENGTH = 16;

    /** Writes the ciphertext and then the tag. The caller never repeats a {@code nonce} under one {@code key}. */
    void encrypt(byte[] key, byte[] nonce, byte[] associatedData, ByteBuffer source, ByteBuffer target);

    /** Writes the plaintext. If the tag does not match, it returns false and the content of {@code target} is undefined. */
    boolean decrypt(byte[] key, byte[] nonce, byte[] associatedData, ByteBuffer source, ByteBuffer target);

    /** Brings the provider to full speed. It may block for seconds, and returns early if it is interrupted. */
    default void warmUp() {}

    /** Returns libcrypto's if this module has native access and the system has the library, and otherwise the JDK's. */
    static AesGcm getDefault() {
        final class Holder {
            static final AesGcm INSTANCE = LibcryptoAesGcm.load().orElseGet(JdkAesGcm::new);
        }
        return Holder.INSTANCE;
    }
}
