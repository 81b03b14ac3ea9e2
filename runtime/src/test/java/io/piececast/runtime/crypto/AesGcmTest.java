package io.piececast.runtime.crypto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piececast.runtime.Mutations;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the two providers against each other. This module's tests run with native access. */
@SuppressWarnings("ByteBufferBackingArray") // Whole arrays are compared, with their margins.
class AesGcmTest {
    private static final int MARGIN = 7;

    private final SplittableRandom random = new SplittableRandom(25);
    private final byte[] key = Mutations.randomBytes(random, AesGcm.KEY_LENGTH);
    private final byte[] nonce = new byte[AesGcm.NONCE_LENGTH];
    private final AesGcm jdk = new JdkAesGcm();
    private AesGcm libcrypto;

    @BeforeEach
    @SuppressWarnings("restricted")
    void loadLibcrypto() {
        try {
            SymbolLookup.libraryLookup("libcrypto.so.3", Arena.global());
        } catch (IllegalArgumentException e) {
            assumeTrue(false, "This system has no OpenSSL 3");
        }
        libcrypto = LibcryptoAesGcm.load().orElseThrow();
    }

    @Test
    void libcryptoIsTheDefaultWithNativeAccess() {
        assertThat(AesGcm.getDefault()).isInstanceOf(LibcryptoAesGcm.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 15, 16, 17, 511, 512, 4099, (256 << 10) - 1, 256 << 10, (512 << 10) + 5})
    void providersAgreeAndStayWithinTheirBuffers(int length) {
        // The JDK rejects a nonce that the same thread has just used.
        ByteBuffer.wrap(nonce).putInt(length);
        byte[] associatedData = Mutations.randomBytes(random, length % 7);
        ByteBuffer plaintext = allocateWithMargins(length).put(MARGIN, Mutations.randomBytes(random, length));
        ByteBuffer expected = allocateWithMargins(length + AesGcm.TAG_LENGTH);
        ByteBuffer actual = allocateWithMargins(length + AesGcm.TAG_LENGTH);

        jdk.encrypt(key, nonce, associatedData, plaintext, expected);
        libcrypto.encrypt(key, nonce, associatedData, plaintext, actual);

        assertThat(Arrays.mismatch(actual.array(), expected.array())).isEqualTo(-1);
        for (AesGcm provider : List.of(jdk, libcrypto)) {
            ByteBuffer restored = allocateWithMargins(length);
            assertThat(provider.decrypt(key, nonce, associatedData, actual, restored))
                    .isTrue();
            assertThat(Arrays.mismatch(restored.array(), plaintext.array())).isEqualTo(-1);
            assertThat(List.of(actual.position(), restored.position())).containsOnly(MARGIN);
        }
    }

    @Test
    void bothRejectAnyFlippedBit() {
        Arrays.fill(nonce, (byte) 1);
        byte[] associatedData = Mutations.randomBytes(random, 6);
        ByteBuffer ciphertext = ByteBuffer.allocate(40 + AesGcm.TAG_LENGTH);
        libcrypto.encrypt(key, nonce, associatedData, ByteBuffer.allocate(40), ciphertext);

        for (AesGcm provider : List.of(jdk, libcrypto)) {
            for (byte[] input : List.of(key, nonce, associatedData, ciphertext.array())) {
                for (int index = 0; index < input.length; index++) {
                    byte original = input[index];
                    input[index] = (byte) (original ^ (1 << random.nextInt(Byte.SIZE)));
                    assertThat(provider.decrypt(key, nonce, associatedData, ciphertext, ByteBuffer.allocate(40)))
                            .isFalse();
                    input[index] = original;
                }
            }
            assertThat(provider.decrypt(key, nonce, associatedData, ciphertext, ByteBuffer.allocate(40)))
                    .isTrue();
        }
    }

    @Test
    void aShortBufferNeverReachesNativeCode() {
        byte[] none = new byte[0];

        assertThatThrownBy(() -> libcrypto.encrypt(key, nonce, none, ByteBuffer.allocate(32), ByteBuffer.allocate(47)))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> libcrypto.decrypt(key, nonce, none, ByteBuffer.allocate(48), ByteBuffer.allocate(31)))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> libcrypto.decrypt(none, nonce, none, ByteBuffer.allocate(48), ByteBuffer.allocate(32)))
                .hasMessageContaining("key.length 0");
    }

    private static ByteBuffer allocateWithMargins(int length) {
        return ByteBuffer.wrap(new byte[MARGIN + length + MARGIN], MARGIN, length);
    }
}
