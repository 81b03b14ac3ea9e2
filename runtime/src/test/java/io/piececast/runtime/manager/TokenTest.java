package io.piececast.runtime.manager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piececast.BroadcastId;
import io.piececast.InvalidTokenException;
import io.piececast.spi.Locator;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

class TokenTest {
    private static final String ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_=+/.é";

    private final Random random = new Random(1);

    @Test
    void everyTokenIsOneShortLineAndRoundTrips() {
        for (int length = 0; length <= Locator.MAX_DETAILS; length++) {
            Token token = createRandomToken(length);
            assertThat(token.encode()).matches("pc1_[\\w-]+").hasSizeLessThan(900);
            assertTokensEqual(Token.decode(token.encode()), token);
        }
    }

    @Test
    void whiteSpaceAndAByteOrderMarkAreIgnored() {
        Token token = createRandomToken(200);
        String wrapped = "\uFEFF " + token.encode().replaceAll("(.{60})", "$1\r\n\u00A0\t") + "\n";
        assertTokensEqual(Token.decode(wrapped), token);
    }

    @Test
    void quotesAreIgnored() {
        Token token = createRandomToken(200);
        for (String template : List.of("\"%s\"", " '%s'\r\n", "`%s`", "\u201C%s\u201D", "\u2018%s\u2019\u200B")) {
            assertTokensEqual(Token.decode(template.formatted(token.encode())), token);
        }
    }

    @Test
    void everyTruncationAndEveryModifiedCharacterIsRejected() {
        for (int length = 40; length < 43; length++) {
            String text = createRandomToken(length).encode();
            for (int index = 0; index < text.length(); index++) {
                assertRejected(text.substring(0, index), text);
                assertRejected(text.substring(0, index) + text.substring(index + 1), text);
                for (char other : ALPHABET.chars().mapToObj(c -> (char) c).toList()) {
                    if (other != text.charAt(index)) {
                        assertRejected(text.substring(0, index) + other + text.substring(index + 1), text);
                    }
                }
            }
            assertRejected(text + "=", text);
            assertRejected(text + text, text);
        }
    }

    @Test
    void randomBytesWithAValidChecksumAreDecodedOrRejected() {
        int rejectedCount = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] body = new byte[random.nextInt(1 << random.nextInt(11))];
            random.nextBytes(body);
            CRC32C crc = new CRC32C();
            crc.update(body);
            byte[] bytes = ByteBuffer.allocate(body.length + 4)
                    .put(body)
                    .putInt((int) crc.getValue())
                    .array();
            Throwable thrown = catchThrowable(() -> Token.decode(
                    "pc1_" + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes)));
            if (thrown != null) {
                assertThat(thrown).as("round %d", round).isInstanceOf(InvalidTokenException.class);
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isBetween(1000, 19_000);
    }

    @Test
    void eachKindOfInvalidTextHasItsOwnMessage() {
        String text = createRandomToken(10).encode();
        assertThatThrownBy(() -> Token.decode("hello")).hasMessageContaining("not a Piececast token");
        assertThatThrownBy(() -> Token.decode(text.repeat(10_000))).hasMessageContaining("not a Piececast token");
        assertThatThrownBy(() -> Token.decode(text.replace("pc1_", "pc2_"))).hasMessageContaining("format 2");
        assertThatThrownBy(() -> Token.decode(text.substring(0, 30))).hasMessageContaining("truncated");
    }

    private Token createRandomToken(int detailsLength) {
        byte[] details = new byte[detailsLength];
        random.nextBytes(details);
        BroadcastId id = new BroadcastId(new UUID(random.nextLong(), random.nextLong()), random.nextLong());
        return new Token("f".repeat(1 + random.nextInt(32)), new Locator(id, details));
    }

    private static void assertTokensEqual(Token actual, Token expected) {
        assertThat(actual).usingRecursiveComparison().isEqualTo(expected);
    }

    private static void assertRejected(String corrupt, String original) {
        assertThat(catchThrowable(() -> Token.decode(corrupt)))
                .as(corrupt)
                .isInstanceOf(InvalidTokenException.class)
                .hasMessageNotContaining(original.substring(50, 60));
    }
}
