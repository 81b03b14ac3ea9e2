package io.piececast.core.swarm.policy;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.config.Units;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PieceSizePolicyTest {
    @ParameterizedTest
    @CsvSource({
        "0, 32, 64k",
        "128k, 32, 64k",
        "129k, 32, 32k",
        "32m, 32, 32k",
        "128m, 32, 128k",
        "128m, 5000, 128k",
        "256m, 32, 256k",
        "1g, 32, 256k",
        "2g, 32, 512k",
        "1t, 32, 1m",
        "1m, 1, 32k",
        "32m, 1, 128k",
        "32m, 4, 128k",
        "32m, 5, 64k",
        "32m, 17, 64k",
        "32m, 18, 32k",
        "32m, 0, 64k",
        "128m, 0, 256k",
        "1g, 0, 512k",
        "1g, 1, 1m"
    })
    void thePieceSizeFollowsTheValuesSizeAndTheReceivers(String size, int receivers, String piece) {
        assertThat(new PieceSizePolicy(receivers, 2).choosePieceSize(OptionalLong.of(Units.parseSize(size))))
                .isEqualTo(Units.parseSize(piece));
    }

    @Test
    void aValueOfUnknownSizeGetsFinerPiecesInALargeSwarm() {
        assertThat(new PieceSizePolicy(17, 2).choosePieceSize(OptionalLong.empty()))
                .isEqualTo(128 << 10);
        assertThat(new PieceSizePolicy(18, 2).choosePieceSize(OptionalLong.empty()))
                .isEqualTo(64 << 10);
    }

    @ParameterizedTest
    @CsvSource({"128k, 64k", "129k, 32k", "1m, 128k", "8m, 256k", "32m, 512k", "1g, 512k", "2g, 1m"})
    void newJvmsGetFewerPieces(String size, String piece) {
        assertThat(PieceSizePolicy.INITIAL.choosePieceSize(OptionalLong.of(Units.parseSize(size))))
                .isEqualTo(Units.parseSize(piece));
    }

    @ParameterizedTest
    @CsvSource({"1m, 32k", "8m, 128k", "64m, 256k"})
    void theSecondSwarmIsBetweenTheFirstAndLaterOnes(String size, String piece) {
        assertThat(new PieceSizePolicy(8, 1).choosePieceSize(OptionalLong.of(Units.parseSize(size))))
                .isEqualTo(Units.parseSize(piece));
    }

    @Test
    void newJvmsGetFewerPiecesOfAValueOfUnknownSize() {
        assertThat(PieceSizePolicy.INITIAL.choosePieceSize(OptionalLong.empty()))
                .isEqualTo(256 << 10);
    }
}
