package io.piececast.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class PayloadTest {
    @Test
    void aTimedReadRejectsAWrongValue() {
        byte[] bytes = (byte[]) Payloads.KIB_1.build();
        long expected = Payloads.KIB_1.probe(Payloads.KIB_1.build());
        assertThat(Transfer.TimedRead.of(Payloads.KIB_1, expected, () -> bytes).getSeconds())
                .isNotNegative();

        bytes[bytes.length - 1]++;

        assertThatThrownBy(() -> Transfer.TimedRead.of(Payloads.KIB_1, expected, () -> bytes))
                .hasMessageContaining("wrong");
    }

    @Test
    void theChecksumCoversWhatTheProbeSkips() {
        byte[] bytes = (byte[]) Payloads.KIB_1.build();
        long expected = Payloads.KIB_1.checksum(bytes);

        bytes[1]++;

        assertThat(Payloads.KIB_1.checksum(bytes)).isNotEqualTo(expected);
    }
}
