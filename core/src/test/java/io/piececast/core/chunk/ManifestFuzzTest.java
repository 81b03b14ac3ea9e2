package io.piececast.core.chunk;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.HashCode;
import io.piececast.BroadcastId;
import io.piececast.InvalidTokenException;
import io.piececast.runtime.Mutations;
import io.piececast.spi.Locator;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ManifestFuzzTest {
    private final SplittableRandom random = new SplittableRandom(11);
    private final Manifest manifest = new Manifest(
            new BroadcastId(new UUID(1, 2), 3),
            Secret.generate(random),
            new Manifest.Plugins("netty", "lz4", "java", "object"),
            new PieceLayout(65_536, 1 << 20, 1 << 19, new ContentPin(30, 8192, HashCode.fromBytes(new byte[32]))),
            List.of(
                    InetSocketAddress.createUnresolved("origin.invalid", 65_535),
                    InetSocketAddress.createUnresolved("::1", 1)));

    @Test
    void aManifestRoundTripsAndNeverPrintsItsSecret() {
        assertThat(decode(manifest.encode())).usingRecursiveComparison().isEqualTo(manifest);
        assertThat(manifest.toString()).contains("secret=(secret)");
    }

    @Test
    void corruptionGivesATokenErrorOrSizesWithinTheLimits() {
        int rejectedCount = 0;
        for (int round = 0; round < 20_000; round++) {
            try {
                PieceLayout layout =
                        decode(Mutations.mutate(manifest.encode(), random)).layout();
                assertThat(layout.pieceCount()).isBetween(1, PieceLayout.MAX_PIECES);
                assertThat(layout.maxEncryptedLength()).isBetween(0, PieceLayout.MAX_PIECE_SIZE + 4096);
                assertThat((long) layout.pieceCount() * layout.pieceSize()).isGreaterThanOrEqualTo(layout.size());
            } catch (InvalidTokenException e) {
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isBetween(10_000, 19_000);
    }

    private Manifest decode(byte[] details) {
        return Manifest.decode(new Locator(manifest.id(), details));
    }
}
