package io.piececast.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import io.piececast.BroadcastException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.KDF;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.HKDFParameterSpec;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts tokens with the job's authentication secret. Spark can authenticate without encrypting, and whoever read a
 * token off the wire could then join a swarm, though Spark itself would not let them connect. Thread-safe.
 */
final class TokenCipher {
    private static final String KEY_PURPOSE = "piececast token 2";
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    private final SecureRandom random = new SecureRandom();
    private final @Nullable SecretKey key;

    /** With a null {@code secret}, Spark accepts any connection, and tokens are not encrypted. */
    TokenCipher(@Nullable String secret) {
        key = secret == null ? null : deriveKey(secret);
    }

    byte[] encrypt(String token) {
        byte[] plaintext = token.getBytes(UTF_8);
        if (key == null) {
            return plaintext;
        }
        byte[] nonce = new byte[NONCE_BYTES];
        random.nextBytes(nonce);
        return Bytes.concat(nonce, applyCipher(Cipher.ENCRYPT_MODE, nonce, plaintext, 0));
    }

    String decrypt(byte[] ciphertext) {
        return new String(
                key == null ? ciphertext : applyCipher(Cipher.DECRYPT_MODE, ciphertext, ciphertext, NONCE_BYTES),
                UTF_8);
    }

    private static SecretKey deriveKey(String secret) {
        try {
            return KDF.getInstance("HKDF-SHA256")
                    .deriveKey(
                            "AES",
                            HKDFParameterSpec.ofExtract()
                                    .addIKM(secret.getBytes(UTF_8))
                                    .thenExpand(KEY_PURPOSE.getBytes(UTF_8), KEY_BYTES));
        } catch (GeneralSecurityException e) {
            throw new BroadcastException("Cannot derive a key from Spark's secret with HKDF-SHA256: " + e, e);
        }
    }

    private byte[] applyCipher(int mode, byte[] nonce, byte[] input, int offset) {
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce, 0, NONCE_BYTES));
            return cipher.doFinal(input, offset, input.length - offset);
        } catch (GeneralSecurityException e) {
            throw new BroadcastException(
                    "This broadcast is not from this Spark application: its secret differs. Broadcast it again.", e);
        }
    }
}
