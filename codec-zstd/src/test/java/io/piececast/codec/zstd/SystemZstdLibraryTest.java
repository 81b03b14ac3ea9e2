package io.piececast.codec.zstd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SystemZstdLibraryTest {
    @Test
    void theOtherBackendsReadItsFramesAndItReadsTheirs() throws IOException {
        assumeTrue(
                Files.exists(Path.of("/usr/lib/x86_64-linux-gnu/libzstd.so.1")),
                "This is no Debian system with libzstd");
        ByteBuffer content = ByteBuffer.allocate(100_000);
        new Random(1).ints(content.capacity() / Integer.BYTES, 0, 1000).forEach(content::putInt);
        content.flip();
        List<ZstdBackend> backends = List.of(
                new NativeZstdBackend(SystemZstdLibrary.load().orElseThrow(), 3),
                new NativeZstdBackend(new BundledZstdLibrary(), 3),
                new JavaZstdBackend());

        for (ZstdBackend writer : backends) {
            for (boolean asPlane : new boolean[] {false, true}) {
                ByteBuffer frame = ByteBuffer.allocate(BlockCompressor.getMaxCompressedLength(content.remaining()));
                frame.limit(asPlane ? writer.compressPlane(content, frame) : writer.compress(content, frame));
                assertThat(frame.remaining()).isLessThan(content.remaining() * 2 / 3);
                for (ZstdBackend reader : backends) {
                    ByteBuffer restored = ByteBuffer.allocate(content.remaining());
                    assertThat(reader.decompress(frame, restored)).isEqualTo(content.remaining());
                    assertThat(restored.mismatch(content)).isEqualTo(-1);
                }
            }
        }
        backends.forEach(ZstdBackend::close);
    }
}
