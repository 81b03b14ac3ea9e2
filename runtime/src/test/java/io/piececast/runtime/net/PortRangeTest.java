package io.piececast.runtime.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PortRangeTest {
    @ParameterizedTest
    @CsvSource({"0,0,0", "7401,7401,7401", "7401-7416,7401,7416", "1 - 65535,1,65535", "7401\u20137402,7401,7402"})
    void parsesAPortOrARange(String text, int first, int last) {
        PortRange range = PortRange.parse(text);

        assertThat(range).isEqualTo(new PortRange(first, last)).isEqualTo(PortRange.parse(range.toString()));
    }

    @ParameterizedTest
    @CsvSource({
        "-1,a range such as",
        "7401-,a range such as",
        "7401:7416,a range such as",
        "99999999999,a range such as",
        "65536,0 to 65535",
        "7401-65536,0 to 65535",
        "7401-16,below the first",
        "0-10,cannot start at 0"
    })
    void rejectsInvalidText(String text, String expectedMessage) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PortRange.parse(text))
                .withMessageContaining(expectedMessage);
    }
}
