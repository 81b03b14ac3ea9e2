package io.piececast.codec.zstd;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class SafepointTest {
    private static final int SAFEPOINT_COUNT = 20;

    /** A thread in a critical downcall cannot be stopped, so no stack trace shows it inside one call again and again. */
    @Test
    void theJvmReachesSafepointsDuringNativeCompression() throws Exception {
        byte[] block = new byte[1 << 20];
        Random random = new Random(1);
        for (int i = 0; i < block.length; i++) {
            block[i] = (byte) random.nextInt(4);
        }
        ZstdBackend backend = new NativeZstdBackend(new BundledZstdLibrary(), 19);
        FutureTask<Integer> compression = new FutureTask<>(() -> backend.compress(
                ByteBuffer.wrap(block), ByteBuffer.allocate(BlockCompressor.getMaxCompressedLength(block.length))));
        // Loads and links the library, whose Java code would pass safepoints.
        backend.compress(ByteBuffer.allocate(100), ByteBuffer.allocate(200));
        Thread compressor = Thread.ofPlatform().start(compression);

        int safepointCount = 0;
        while (safepointCount < SAFEPOINT_COUNT && !compression.isDone()) {
            for (StackTraceElement frame :
                    Thread.getAllStackTraces().getOrDefault(compressor, new StackTraceElement[0])) {
                if (frame.getClassName().startsWith("com.github.luben.zstd")) {
                    safepointCount++;
                    break;
                }
            }
        }

        assertThat(compression.get()).isLessThan(block.length / 2);
        backend.close();
        assertThat(safepointCount).isEqualTo(SAFEPOINT_COUNT);
    }
}
