package io.piececast.codec.zstd;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Blocks of numbers, which the codec shuffles into planes. */
class NumericArrayTest {
    private static final int BLOCK_BYTES = 128 << 10;

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas have no state.
    enum NumberType {
        FLOATS(0.85, (block, random) -> block.putFloat((float) random.nextGaussian())),
        DOUBLES(0.90, (block, random) -> block.putDouble(random.nextGaussian())),
        BFLOAT16(
                0.70,
                (block, random) -> block.putShort((short) (Float.floatToIntBits((float) random.nextGaussian()) >> 16))),
        TIMES(0.60, (block, random) -> block.putLong(block.position() * 100_000_000L + random.nextInt(800_000_000)));

        final double maxRatio;
        final BiConsumer<ByteBuffer, Random> generator;

        NumberType(double maxRatio, BiConsumer<ByteBuffer, Random> generator) {
            this.maxRatio = maxRatio;
            this.generator = generator;
        }
    }

    private final ZstdCodec codec = new ZstdCodec(() -> new NativeZstdBackend(new BundledZstdLibrary(), 1));

    @AfterEach
    void close() {
        codec.close();
    }

    @ParameterizedTest
    @EnumSource
    void numbersAreCompressedInAnyByteOrderAndAlignment(NumberType type) throws IOException {
        for (int shift = 0; shift < Long.BYTES; shift++) {
            byte[] block = generateBlock(
                    type.generator,
                    shift % 2 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN,
                    shift,
                    BLOCK_BYTES);
            assertThat(roundTrip(block).length)
                    .isLessThan((int) (type.maxRatio * BLOCK_BYTES))
                    .isLessThan(Zstd.compress(block, 1).length);
        }
    }

    @Test
    void repeatingNumbersAreNotShuffledEvenAfterAShuffledBlock() throws IOException {
        double[] prices = new Random(1).doubles(500).toArray();
        byte[] block = generateBlock(
                (out, random) -> out.putDouble(prices[random.nextInt(prices.length)]),
                ByteOrder.LITTLE_ENDIAN,
                0,
                BLOCK_BYTES);
        roundTrip(generateBlock(NumberType.DOUBLES.generator, ByteOrder.LITTLE_ENDIAN, 0, BLOCK_BYTES));

        assertThat(roundTrip(block).length).isLessThan(Zstd.compress(block, 1).length + 16);
    }

    @Test
    void trailingBytesOutsideThePlanesAreRestored() throws IOException {
        for (int length = 20_000; length < 20_130; length++) {
            assertThat(roundTrip(generateBlock(NumberType.FLOATS.generator, ByteOrder.LITTLE_ENDIAN, 3, length))[0])
                    .isEqualTo(ZstdCodec.IN_PLANES);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theNativeAndTheJavaCodecReadEachOther(NumberType type) throws IOException {
        try (ZstdCodec inJava = new ZstdCodec(JavaZstdBackend::new)) {
            for (int length : new int[] {0, 1000, BLOCK_BYTES, 20 * BLOCK_BYTES}) {
                byte[] block = generateBlock(type.generator, ByteOrder.LITTLE_ENDIAN, 0, length);
                assertThat(roundTrip(block, codec, inJava)).isNotEmpty();
                assertThat(roundTrip(block, inJava, codec)).isNotEmpty();
            }
        }
    }

    @Test
    void aPlaneHoldsEveryEighthByte() {
        byte[] block = new byte[3 + 640];
        new Random(1).nextBytes(block);
        byte[] planes = new byte[640];
        ByteShuffle.split(block, 3, planes, 80);
        for (int i = 0; i < planes.length; i++) {
            assertThat(planes[i % 8 * 80 + i / 8]).isEqualTo(block[3 + i]);
        }
    }

    private byte[] roundTrip(byte[] block) throws IOException {
        return roundTrip(block, codec, codec);
    }

    private static byte[] roundTrip(byte[] block, ZstdCodec writer, ZstdCodec reader) throws IOException {
        byte[] compressed = new byte[writer.maxCompressedLength(block.length)];
        int length = writer.compress(ByteBuffer.wrap(block), ByteBuffer.wrap(compressed));
        byte[] restored = new byte[block.length];
        assertThat(reader.decompress(ByteBuffer.wrap(compressed, 0, length), ByteBuffer.wrap(restored)))
                .isEqualTo(block.length);
        assertThat(Arrays.mismatch(restored, block)).isEqualTo(-1);
        return Arrays.copyOf(compressed, length);
    }

    private static byte[] generateBlock(
            BiConsumer<ByteBuffer, Random> generator, ByteOrder order, int shift, int length) {
        ByteBuffer block = ByteBuffer.allocate(length + Long.BYTES).order(order).position(shift);
        for (Random random = new Random(shift); block.position() < length; ) {
            generator.accept(block, random);
        }
        return Arrays.copyOf(block.array(), length);
    }
}
