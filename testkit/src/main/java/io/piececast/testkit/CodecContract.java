package io.piececast.testkit;

import static io.piececast.testkit.ContractSupport.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piececast.spi.CodecProvider;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.PluginKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The contract of {@link CompressionCodec}. Extend it and implement {@link #provider()}.
 *
 * <p>Every call gets buffers in the middle of larger arrays, and is checked for changing their positions or writing
 * outside them.
 */
public abstract class CodecContract extends PluginContract<CodecProvider> {

    @Test
    public void anotherInstanceDecompressesBlocksOfEverySize() throws IOException {
        CompressionCodec origin = createCodec();
        CompressionCodec receiver = createCodec();
        int[] lengths = IntStream.concat(IntStream.range(0, 70), IntStream.of(255, 4096, 65535, 65536, 65537, 1 << 21))
                .toArray();
        for (int length : lengths) {
            for (byte[] block : createBlocks(length)) {
                assertDecompresses(receiver, compress(origin, block), block, length);
            }
        }
    }

    @Test
    public void aLargerTargetGivesTheSameBlock() throws IOException {
        CompressionCodec codec = createCodec();
        for (byte[] block : createBlocks(5000)) {
            assertDecompresses(codec, compress(codec, block), block, 2 * block.length);
        }
    }

    @Test
    public void aTargetThatIsTooSmallIsRejected() throws IOException {
        CompressionCodec codec = createCodec();
        for (byte[] block : createBlocks(5000)) {
            byte[] compressed = compress(codec, block);
            for (int targetCapacity : new int[] {0, 1, block.length / 2, block.length - 1}) {
                assertThat(catchThrowable(() -> decompress(codec, compressed, targetCapacity)))
                        .as("what is thrown when %d bytes do not fit in %d", block.length, targetCapacity)
                        .isInstanceOf(IOException.class);
            }
            assertDecompresses(codec, compressed, block, block.length);
        }
    }

    @Test
    public void corruptInputGivesBytesOrAnIoExceptionAndAffectsNoLaterCall() throws IOException {
        CompressionCodec codec = createCodec();
        Random random = new Random(1);
        for (byte[] block : createBlocks(5000)) {
            byte[] compressed = compress(codec, block);
            for (int round = 0; round < 600; round++) {
                byte[] corrupt = round % 3 == 0 ? randomBytes(round, round / 3) : corruptBytes(compressed, random);
                Throwable thrown = catchThrowable(() -> decompress(codec, corrupt, block.length));
                if (thrown != null) {
                    assertThat(thrown)
                            .as("what corrupt input in round %d throws", round)
                            .isInstanceOf(IOException.class);
                }
            }
            assertDecompresses(codec, compressed, block, block.length);
        }
    }

    @Test
    public void theBoundCoversTheLargestPiece() {
        assertThat(createCodec().maxCompressedLength(64 << 20))
                .as("the bound for 64 MiB")
                .isGreaterThanOrEqualTo(64 << 20);
    }

    @Test
    public void manyThreadsShareOneInstance() {
        CompressionCodec codec = createCodec();
        ContractSupport.runConcurrently(thread -> {
            List<byte[]> blocks = createBlocks(30_000 + thread);
            for (int round = 0; round < 100; round++) {
                byte[] block = blocks.get(round % blocks.size());
                assertDecompresses(codec, compress(codec, block), block, block.length);
            }
        });
    }

    private CompressionCodec createCodec() {
        return rig.create(PluginKind.CODEC, provider(), settings());
    }

    /** Returns random bytes, zeros, text and numbers. */
    private static List<byte[]> createBlocks(int length) {
        byte[] text = randomBytes(length + 1L, length);
        for (int i = 0; i < length; i++) {
            text[i] = i % 24 < 16 ? (byte) ('a' + i % 24) : (byte) ('0' + (text[i] & 7));
        }
        byte[] numbers = randomBytes(length + 2L, length);
        for (int i = 0; i < length; i += 4) {
            numbers[i] &= 3;
        }
        return List.of(randomBytes(length, length), new byte[length], text, numbers);
    }

    private static byte[] corruptBytes(byte[] bytes, Random random) {
        byte[] corrupt =
                Arrays.copyOf(bytes, random.nextBoolean() ? bytes.length : 1 + random.nextInt(bytes.length + 8));
        // Half of the changes hit the start, where formats keep their lengths.
        int range = random.nextBoolean() ? corrupt.length : Math.min(corrupt.length, 16);
        corrupt[random.nextInt(range)] = (byte) random.nextInt();
        return corrupt;
    }

    private static void assertDecompresses(CompressionCodec codec, byte[] compressed, byte[] block, int targetCapacity)
            throws IOException {
        ContractSupport.assertSameBytes(
                ByteBuffer.wrap(decompress(codec, compressed, targetCapacity)), block, "the decompressed block");
    }

    private static byte[] compress(CompressionCodec codec, byte[] block) throws IOException {
        return runGuarded(codec::compress, block, codec.maxCompressedLength(block.length));
    }

    private static byte[] decompress(CompressionCodec codec, byte[] compressed, int targetCapacity) throws IOException {
        return runGuarded(codec::decompress, compressed, targetCapacity);
    }

    private interface CodecOperation {
        int run(ByteBuffer source, ByteBuffer target) throws IOException;
    }

    private static byte[] runGuarded(CodecOperation operation, byte[] input, int targetCapacity) throws IOException {
        GuardedBuffer source = GuardedBuffer.wrap(input);
        GuardedBuffer target = GuardedBuffer.withCapacity(targetCapacity);
        try {
            return target.getWrittenBytes(operation.run(source.buffer(), target.buffer()));
        } finally {
            source.assertUnmodified();
            target.assertWithinBounds();
        }
    }
}
