package io.piececast.core.content;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.HashCode;
import io.piececast.core.chunk.ContentPin;
import io.piececast.core.chunk.PieceLayout;
import io.piececast.core.chunk.PieceWriter;
import io.piececast.runtime.Mutations;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChunkerTest {
    private static final int KIB = 1 << 10;

    private final SplittableRandom random = new SplittableRandom(17);
    private final Chunker chunker = new Chunker(16 * KIB, 512);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 255, 16 * KIB, 16 * KIB + 1, 500 * KIB})
    void piecesAndChunksCoverTheStreamWithinTheirBounds(int size) {
        for (byte[] bytes : List.of(Mutations.randomBytes(random, size), new byte[size])) {
            ContentIndex index = createIndex(bytes);

            assertThat(index.getOffset(index.pieceCount())).isEqualTo(size);
            assertThat(index.pieceCount()).isLessThanOrEqualTo(size / chunker.chunkSize() + 1);
            for (int pieceIndex = 0; pieceIndex < index.pieceCount(); pieceIndex++) {
                Outline outline = index.getOutline(pieceIndex);
                assertThat(outline.pieceLength()).isLessThanOrEqualTo(chunker.maxPieceSize());
                assertThat(IntStream.range(0, outline.chunkCount()).map(outline::length))
                        .hasSizeBetween(1, ContentPin.MAX_CHUNKS_PER_PIECE)
                        .allMatch(length -> length <= 4 * chunker.chunkSize());
            }
        }
    }

    @Test
    void anInsertionChangesOnlyThePiecesAroundIt() {
        byte[] original = Mutations.randomBytes(random, 1024 * KIB);
        List<HashCode> originalHashes = listPieceHashes(original);
        int changedCount = 0;
        for (int round = 0; round < 20; round++) {
            int offset = random.nextInt(original.length);
            byte[] edited = ByteBuffer.allocate(original.length + 7)
                    .put(original, 0, offset)
                    .put(new byte[7])
                    .put(original, offset, original.length - offset)
                    .array();
            List<HashCode> hashes = new ArrayList<>(listPieceHashes(edited));
            hashes.removeAll(originalHashes);
            changedCount += hashes.size();
        }

        assertThat(originalHashes).hasSizeBetween(100, 160);
        assertThat(changedCount).isBetween(20, 40);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 20, 30, 34, 37, 40})
    void theHashesOfAValueOfAnySizeUpTo100GibFitASmallHeap(int log2Size) {
        long size = Math.min(1L << log2Size, 100L << 30);
        Chunker chosen = Chunker.choose(OptionalLong.of(size), PieceLayout.MAX_PIECE_SIZE, Optional.empty());

        assertThat(size / chosen.chunkSize() * ContentPin.HASH_LENGTH).isLessThan(16 << 20);
        assertThat(chosen.maxPieceSize()).isBetween(8 * chosen.chunkSize(), 2 << 20);
    }

    private List<HashCode> listPieceHashes(byte[] bytes) {
        ContentIndex index = createIndex(bytes);
        return IntStream.range(0, index.pieceCount())
                .mapToObj(index.root()::getHash)
                .toList();
    }

    private ContentIndex createIndex(byte[] bytes) {
        OutlineCollector collector = new OutlineCollector(chunker);
        PieceWriter writer =
                new PieceWriter(collector, Runnable::run, chunker.maxPieceSize(), Long.MAX_VALUE, () -> {});
        for (int offset = 0, count; offset < bytes.length; offset += count) {
            count = Math.min(bytes.length - offset, 1 + random.nextInt(40 * KIB));
            writer.write(bytes, offset, count);
        }
        writer.finish();
        return collector.finish();
    }
}
