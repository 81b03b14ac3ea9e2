package io.piececast.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class TokenCipherTest {
    @Test
    void onlyTheSameSecretDecryptsAToken() {
        byte[] ciphertext = new TokenCipher("secret").encrypt("pc1_token");
        assertThat(new String(ciphertext, UTF_8)).doesNotContain("token");
        assertThat(new TokenCipher("secret").decrypt(ciphertext)).isEqualTo("pc1_token");
        assertThat(new TokenCipher("secret").encrypt("pc1_token")).isNotEqualTo(ciphertext);
        assertThatThrownBy(() -> new TokenCipher("other").decrypt(ciphertext)).hasMessageContaining("secret differs");
    }

    @Test
    void tokenRoundTripsWithoutASecret() {
        TokenCipher cipher = new TokenCipher(null);
        assertThat(cipher.decrypt(cipher.encrypt("pc1_token"))).isEqualTo("pc1_token");
    }
}
