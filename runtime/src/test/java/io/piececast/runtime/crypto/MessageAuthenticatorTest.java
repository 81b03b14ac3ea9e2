package io.piececast.runtime.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageAuthenticatorTest {
    /** The tags come from {@code openssl mac SIPHASH}, for a key and a message of the bytes 0, 1, 2 and so on. */
    @ParameterizedTest
    @CsvSource({
        "0, a3817f04ba25a8e66df67214c7550293",
        "1, da87c1d86b99af44347659119b22fc45",
        "7, a1f1ebbed8dbc153c0b84aa61ff08239",
        "8, 3b62a9ba6258f5610f83e264f31497b4",
        "9, 264499060ad9baabc47f8b02bb6d71ed",
        "63, 5150d1772f50834a503e069a973fbd7c",
        "64, 1eaf077dc0d4cd3f8cad4d383658a74b",
        "255, 1c9bb67528165f8e468248e3799b0eab",
        "256, 67a00304d3834c4612eaee7b5f579acb",
        "1000, 24dafa789ae03d86536a4b57372f0ba6",
    })
    void tagsMatchAnIndependentImplementation(int length, String expectedTag) {
        MessageAuthenticator mac = new MessageAuthenticator(createAscendingBytes(MessageAuthenticator.KEY_LENGTH));

        assertThat(HexFormat.of().formatHex(mac.sign(createAscendingBytes(length))))
                .isEqualTo(expectedTag);
    }

    private static byte[] createAscendingBytes(int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) i;
        }
        return bytes;
    }
}
