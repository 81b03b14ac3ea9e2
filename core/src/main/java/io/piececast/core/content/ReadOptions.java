package io.piececast.core.content;

import io.piececast.core.chunk.ChunkSource;
import io.piececast.core.chunk.EvictingStorage;
import io.piececast.core.chunk.FixedSource;
import io.piececast.core.chunk.PieceCipher;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.core.chunk.Secret;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.LocalCopyFinder;
import io.piececast.spi.StreamView;
import org.jspecify.annotations.Nullable;

/**
 * How one read gets its bytes. All but {@code codec} apply only to a receiver's durable value.
 *
 * @param view what the format has written so far, which replaces the pieces
 * @param previous an earlier version of the same feed
 */
public record ReadOptions(
        CompressionCodec codec,
        @Nullable StreamView view,
        @Nullable StreamView previous,
        @Nullable LocalCopyFinder finder) {
    /** Returns a receiver's empty source. Non-blocking. */
    public ChunkSource createSource(EvictingStorage storage, Secret secret, PieceLayout layout) {
        return layout.isDurable()
                ? DurableSource.createEmpty(storage, secret, layout, this)
                : new FixedSource(storage.createGroup(secret), new PieceCipher(secret), codec, layout);
    }
}
