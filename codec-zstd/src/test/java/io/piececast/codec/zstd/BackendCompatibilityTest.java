package io.piececast.codec.zstd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdCompressCtx;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the Java backend against the reference library, in both directions. */
class BackendCompatibilityTest {
    private static final int ROUND_COUNT = Integer.getInteger("zstd.rounds", 150);

    private final ZstdBackend javaBackend = new JavaZstdBackend();
    private final ZstdBackend nativeBackend = new NativeZstdBackend(new BundledZstdLibrary(), 1);

    @AfterEach
    void closeBackend() {
        nativeBackend.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {-5, 1, 3, 7, 13, 19})
    void javaReadsEveryLevel(int level) throws IOException {
        try (ZstdCompressCtx context = new ZstdCompressCtx().setLevel(level)) {
            for (int seed = 0; seed < ROUND_COUNT / 3; seed++) {
                byte[] content = generateContent(level * ROUND_COUNT + seed);
                context.setChecksum(seed % 2 == 0).setContentSize(seed % 3 != 0);
                assertDecodes(javaBackend, context.compress(content), content);
            }
            byte[] classFiles = readClassFiles();
            assertDecodes(javaBackend, context.compress(classFiles), classFiles);
        }
    }

    @Test
    void bothBackendsReadWhatJavaWrites() throws IOException {
        for (int seed = 0; seed < 2 * ROUND_COUNT; seed++) {
            byte[] content = generateContent(seed);
            byte[] frame = compress(javaBackend, content);
            assertDecodes(nativeBackend, frame, content);
            assertDecodes(javaBackend, frame, content);
        }
    }

    @Test
    void javaCompressesNearlyAsWellAsLevelOne() throws IOException {
        byte[] text = new Random(1)
                .ints(100_000, 0, 5000)
                .mapToObj(number -> "word" + number)
                .collect(Collectors.joining(" "))
                .getBytes(UTF_8);
        for (byte[] content : new byte[][] {text, readClassFiles()}) {
            byte[] frame = compress(javaBackend, content);
            assertDecodes(nativeBackend, frame, content);
            assertThat(frame.length).isLessThan((int) (1.1 * compress(nativeBackend, content).length));
        }
    }

    @Test
    void javaReadsAMatchBeyondAWindowOfEightMebibytes() throws IOException {
        byte[] content = new byte[10 << 20];
        byte[] repeated = new byte[256 << 10];
        new Random(1).nextBytes(repeated);
        System.arraycopy(repeated, 0, content, 0, repeated.length);
        System.arraycopy(repeated, 0, content, content.length - repeated.length, repeated.length);
        // Level 20's window, without its time and memory. With no content size, the header states the window.
        try (ZstdCompressCtx context =
                new ZstdCompressCtx().setLevel(1).setLong(25).setContentSize(false)) {
            byte[] frame = context.compress(content);
            assertThat(frame.length).isLessThan(3 * repeated.length / 2);
            assertDecodes(javaBackend, frame, content);
        }
    }

    @Test
    void bothBackendsReadABlockWithTheMostSequences() throws IOException {
        byte[] content = new byte[256 << 10];
        byte[] words = new byte[3 * 64];
        Random random = new Random(1);
        random.nextBytes(words);
        for (int i = 0; i + 3 <= content.length; i += 3) {
            System.arraycopy(words, 3 * random.nextInt(64), content, i, 3);
        }
        try (ZstdCompressCtx context = new ZstdCompressCtx().setLevel(19)) {
            assertDecodes(javaBackend, context.compress(content), content);
        }
        assertDecodes(nativeBackend, compress(javaBackend, content), content);
    }

    @Test
    void javaRejectsEveryTruncation() {
        byte[] frame =
                compress(nativeBackend, "one, two, three, four; ".repeat(40).getBytes(UTF_8));
        for (int length = 0; length < frame.length; length++) {
            ByteBuffer truncated = ByteBuffer.wrap(frame, 0, length);
            assertThatThrownBy(() -> javaBackend.decompress(truncated, ByteBuffer.allocate(1000)))
                    .isInstanceOf(IOException.class);
        }
    }

    /** Any exception but {@code IOException} fails the test. */
    @Test
    void javaRejectsOrDecodesCorruptFramesWithinTheTarget() throws IOException {
        int rejectedCount = 0;
        try (ZstdCompressCtx context = new ZstdCompressCtx().setLevel(5)) {
            for (int seed = 0; seed < ROUND_COUNT; seed++) {
                byte[] generated = generateContent(seed);
                byte[] content = Arrays.copyOf(generated, Math.min(generated.length, 4000));
                byte[] frame = context.compress(content);
                Random random = new Random(seed);
                for (int round = 0; round < 100; round++) {
                    byte[] corrupt = frame.clone();
                    corrupt[random.nextInt(1 + random.nextInt(frame.length))] ^= (byte) (1 + random.nextInt(255));
                    try {
                        assertThat(javaBackend.decompress(
                                        ByteBuffer.wrap(corrupt), ByteBuffer.allocate(content.length)))
                                .isBetween(0, content.length);
                    } catch (IOException e) {
                        rejectedCount++;
                    }
                }
                assertDecodes(javaBackend, frame, content);
            }
        }
        assertThat(rejectedCount).isGreaterThan(10 * ROUND_COUNT);
    }

    /** Mixes literals of a random alphabet and skew with runs and with matches at recent and at new offsets. */
    private static byte[] generateContent(int seed) {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        byte[] content = new byte[random.nextInt(1 << (4 + random.nextInt(16)))];
        int alphabetSize = 1 + random.nextInt(1 << (1 + random.nextInt(8)));
        int firstSymbol = random.nextBoolean() ? 0 : random.nextInt(256);
        int skew = random.nextInt(4);
        int maxLiteralLength = 1 << random.nextInt(18);
        int maxMatchLength = 1 << random.nextInt(18);
        int[] offsets = {1, 4, 8, 300};
        for (int index = 0; index < content.length; ) {
            for (int i = random.nextInt(maxLiteralLength + 1); i > 0 && index < content.length; i--) {
                int symbol = random.nextInt(alphabetSize);
                for (int stride = 0; stride < skew; stride++) {
                    symbol = random.nextInt(symbol + 1);
                }
                content[index++] = (byte) (firstSymbol + symbol);
            }
            int slot = random.nextInt(offsets.length);
            if (random.nextInt(3) == 0) {
                offsets[slot] = random.nextBoolean() ? 1 + random.nextInt(index + 1) : Math.max(1, offsets[0] - 1);
            }
            for (int i = random.nextInt(maxMatchLength);
                    i > 0 && index < content.length && offsets[slot] <= index;
                    i--) {
                content[index] = content[index - offsets[slot]];
                index++;
            }
        }
        return content;
    }

    private static byte[] readClassFiles() throws IOException {
        try (InputStream modules = Files.newInputStream(Path.of(System.getProperty("java.home"), "lib", "modules"))) {
            modules.skipNBytes(8 << 20);
            return modules.readNBytes(600_000);
        }
    }

    private static byte[] compress(ZstdBackend backend, byte[] content) {
        byte[] frame = new byte[BlockCompressor.getMaxCompressedLength(content.length)];
        return Arrays.copyOf(frame, backend.compress(ByteBuffer.wrap(content), ByteBuffer.wrap(frame)));
    }

    private static void assertDecodes(ZstdBackend backend, byte[] frame, byte[] expected) throws IOException {
        byte[] actual = new byte[expected.length];
        assertThat(backend.decompress(ByteBuffer.wrap(frame), ByteBuffer.wrap(actual)))
                .isEqualTo(expected.length);
        assertThat(Arrays.mismatch(actual, expected)).isEqualTo(-1);
    }
}
