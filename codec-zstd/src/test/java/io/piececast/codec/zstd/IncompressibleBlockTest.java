package io.piececast.codec.zstd;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random blocks stay raw without a backend, and blocks that only look random are still compressed. */
class IncompressibleBlockTest {
    private static final int BLOCK_BYTES = 128 << 10;

    private final AtomicInteger backendCount = new AtomicInteger();
    private final ZstdCodec codec = new ZstdCodec(() -> {
        backendCount.incrementAndGet();
        return new NativeZstdBackend(new BundledZstdLibrary(), 1);
    });
    private final Random random = new Random(1);

    @AfterEach
    void closeCodec() {
        codec.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 9, 64, 1000, 4096, 32 << 10, BLOCK_BYTES, 1 << 20})
    void randomBlocksCreateNoBackend(int length) throws IOException {
        for (int round = 0; round < 50; round++) {
            assertThat(roundTrip(generateRandomBytes(length))).isEqualTo(length + 1);
        }
        assertThat(backendCount).hasValue(0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1021, 4801, 30_000, BLOCK_BYTES / 2 - 256})
    void randomBytesThatRepeatAreCompressed(int period) throws IOException {
        byte[] block = generateRandomBytes(BLOCK_BYTES);
        for (int i = period; i < block.length; i++) {
            block[i] = block[i - period];
        }
        ZstdBackend reference = new NativeZstdBackend(new BundledZstdLibrary(), 1);
        int expected = reference.compress(ByteBuffer.wrap(block), ByteBuffer.allocate(2 * BLOCK_BYTES));
        reference.close();

        assertThat(roundTrip(block)).isEqualTo(1 + expected);
        assertThat(backendCount).hasPositiveValue();
    }

    @Test
    void compressibleBytesBetweenTheSampledRunsAreFound() throws IOException {
        byte[] block = generateRandomBytes(BLOCK_BYTES);
        for (int i = 0; i < block.length; i++) {
            if (i % (BLOCK_BYTES / 16) >= 256) {
                block[i] &= 0x3F;
            }
        }
        assertThat(EntropyEstimate.of(block, 0, block.length).showsRedundancy()).isFalse();
        assertThat(roundTrip(block)).isLessThan((int) (0.85 * BLOCK_BYTES));
    }

    private byte[] generateRandomBytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Returns the compressed length. */
    private int roundTrip(byte[] block) throws IOException {
        ByteBuffer compressed = ByteBuffer.allocate(codec.maxCompressedLength(block.length));
        compressed.limit(codec.compress(ByteBuffer.wrap(block), compressed));
        byte[] restored = new byte[block.length];
        assertThat(codec.decompress(compressed, ByteBuffer.wrap(restored))).isEqualTo(block.length);
        assertThat(Arrays.mismatch(restored, block)).isEqualTo(-1);
        return compressed.limit();
    }
}
