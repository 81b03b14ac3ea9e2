package io.piececast.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "4m",
                "4M",
                "4 MiB",
                "4MB",
                "4mb",
                "4Mi",
                "4096k",
                "4194304",
                "4194304 bytes",
                "4.0m",
                "4\u00A0MiB"
            })
    void aSizeHasManySpellings(String text) {
        assertThat(Units.parseSize(text)).isEqualTo(4 << 20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "4 megs", "-4m", "m", "4,5m", "1,024", "1.024k", "4m4", "1e6", "4 Mbit", "9999999t"})
    void anInvalidOrAmbiguousSizeIsRejected(String text) {
        assertThatThrownBy(() -> Units.parseSize(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("4MiB");
    }

    @ParameterizedTest
    @ValueSource(strings = {"30s", "30 S", "30 seconds", "30000ms", "0.5min", "0.5m"})
    void aDurationHasManySpellings(String text) {
        assertThat(Units.parseDuration(text)).hasSeconds(30);
    }

    @ParameterizedTest
    @ValueSource(strings = {"30", "-1s", "s", "1 week", "9999999999999999d"})
    void anInvalidDurationIsRejected(String text) {
        assertThatThrownBy(() -> Units.parseDuration(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("30s");
    }

    @Test
    void formattedValuesRoundTrip() {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            long amount = random.nextLong() >>> (14 + random.nextInt(50));
            assertThat(Units.parseSize(Units.formatSize(amount))).isBetween(amount - amount / 19, amount + amount / 19);
            assertThat(Units.parseDuration(Units.formatDuration(Duration.ofMillis(amount * 1000))))
                    .hasSeconds(amount);
        }
    }
}
