package io.piececast.core.chunk;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.runtime.Mutations;
import io.piececast.runtime.crypto.AesGcm;
import io.piececast.spi.support.ByteArrayPool;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PieceCipherFuzzTest {
    private final SplittableRandom random = new SplittableRandom(12);
    private final Secret key = Secret.generate(random);
    private final PieceCipher cipher = new PieceCipher(key.deriveBroadcastSecret(0));

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 15, 16, 17, 100, 16 << 10, 32 << 10})
    void aPieceDecryptsWholeAndUnchangedOrNotAtAll(int length) {
        for (int index = 0; index < 2; index++) {
            int flags = index * PieceCipher.COMPRESSED;
            byte[] content = Mutations.randomBytes(random, length);
            byte[] encrypted = encrypt(index, flags, content);

            assertThat(decrypt(cipher, index, encrypted, length)).isEqualTo(content);
            assertThat(PieceCipher.getFlags(ByteBuffer.wrap(encrypted))).isEqualTo(flags);
            assertThat(decrypt(cipher, index + 1, encrypted, length)).isNull();
            assertThat(decrypt(new PieceCipher(key.deriveBroadcastSecret(1)), index, encrypted, length))
                    .isNull();
            for (int round = 0; round < 300; round++) {
                assertThat(decrypt(cipher, index, Mutations.mutate(encrypted, random), length))
                        .as("round %d", round)
                        .isNull();
            }
        }
    }

    @Test
    void aPieceThatExceedsItsTargetIsRejected() {
        assertThat(decrypt(cipher, 0, encrypt(0, 0, new byte[100]), 99)).isNull();
    }

    @Test
    void eachEncryptionDrawsANewNonce() {
        assertThat(Stream.generate(() -> ByteBuffer.wrap(encrypt(0, 0, new byte[16]), 2, AesGcm.NONCE_LENGTH))
                        .limit(1000))
                .doesNotHaveDuplicates();
    }

    private byte[] encrypt(int index, int flags, byte[] content) {
        return cipher.encrypt(
                        index, flags, ByteBuffer.wrap(content), new byte[PieceCipher.encryptedLength(content.length)])
                .array();
    }

    private static byte[] decrypt(PieceCipher cipher, int index, byte[] encrypted, int maxLength) {
        byte[] target = new byte[maxLength];
        int length = cipher.decrypt(index, ByteBuffer.wrap(encrypted), ByteBuffer.wrap(target), new ByteArrayPool(0));
        return length < 0 ? null : Arrays.copyOf(target, length);
    }
}
