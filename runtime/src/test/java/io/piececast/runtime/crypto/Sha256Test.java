package io.piececast.runtime.crypto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import io.piececast.runtime.Mutations;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** This module's tests run with native access. */
class Sha256Test {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 55, 56, 64, 8193, Sha256.MAX_NATIVE_LENGTH, Sha256.MAX_NATIVE_LENGTH + 1})
    void theHashOfARangeEqualsThatOfTheJdk(int length) {
        byte[] bytes = Mutations.randomBytes(new SplittableRandom(length), length + 10);
        assertThat(Sha256.computeHash(bytes, 3, length))
                .isEqualTo(Hashing.sha256().hashBytes(bytes, 3, length).asBytes());
    }

    @Test
    void libcryptoHashesWhereverItEncrypts() {
        assertThat(Sha256.LIBCRYPTO_SHA256 != null)
                .isEqualTo(LibcryptoAesGcm.load().isPresent());
    }

    @Test
    void aRangePastTheArrayIsRejected() {
        assertThatThrownBy(() -> Sha256.computeHash(new byte[10], 3, 8))
                .isInstanceOfAny(IndexOutOfBoundsException.class, IllegalArgumentException.class);
    }
}
