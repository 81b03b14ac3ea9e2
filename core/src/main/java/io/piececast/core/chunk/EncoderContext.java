package io.piececast.core.chunk;

import io.piececast.spi.Claim;
import io.piececast.spi.CompressionCodec;
import java.util.Optional;

/**
 * What a {@link PieceEncoder} is given.
 *
 * @param expectedSize the value's size, or {@link Long#MAX_VALUE} if it is unknown
 */
public record EncoderContext(
        EvictingStorage storage, Secret secret, CompressionCodec codec, long expectedSize, Sharing sharing) {
    /** When the pieces are made available to the host's other JVMs. */
    public enum Sharing {
        AT_ONCE,
        /** All receivers may be on other hosts. */
        ON_DEMAND,
        NEVER
    }

    /** Call it before the first put, for a value of several pieces only: fetching one is faster than sharing it. */
    public void shareWithHost(EvictingStorage.Group group, int maxEncryptedLength) {
        if (sharing == Sharing.NEVER) {
            return;
        }
        boolean shareOnDemand = sharing == Sharing.ON_DEMAND;
        Optional<Claim> claim = group.share(maxEncryptedLength, expectedSize, shareOnDemand);
        if (shareOnDemand && claim.isPresent()) {
            // A JVM that joins must wait for this one's pieces, and not fetch them.
            var _ = claim.get().tryTake();
        }
    }
}
