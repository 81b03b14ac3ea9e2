package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.FileFormat;
import io.piececast.spi.FormatContext;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.ValueFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** A value of a user's own {@link FileFormat}: bytes that are memory-mapped from the unpacked file. */
record MappedBlob(ByteBuffer bytes, Path file, AtomicBoolean destroyed) {
    static MappedBlob of(int size) {
        return new MappedBlob(ByteBuffer.wrap(ScenarioSupport.randomBytes(size)), null, null);
    }

    void assertIsRandom(int size) {
        assertThat(bytes.mismatch(ByteBuffer.wrap(ScenarioSupport.randomBytes(size))))
                .isEqualTo(-1);
    }

    static class BlobFormat implements FormatProvider, FileFormat {
        final AtomicInteger unpackCount = new AtomicInteger();

        /** Runs in the middle of each unpacking. */
        void onUnpack() {}

        @Override
        public String name() {
            return "blob";
        }

        @Override
        public ValueFormat create(PluginContext context) {
            return this;
        }

        @Override
        public boolean accepts(Object value) {
            return value instanceof MappedBlob;
        }

        @Override
        public void write(Object value, OutputStream out, FormatContext context) throws IOException {
            ByteBuffer bytes = ((MappedBlob) value).bytes().duplicate();
            java.nio.channels.Channels.newChannel(out).write(bytes);
        }

        @Override
        public Object read(InputStream in, FormatContext context) throws IOException {
            return new MappedBlob(ByteBuffer.wrap(in.readAllBytes()), null, null);
        }

        @Override
        public void unpack(InputStream in, Path directory, FormatContext context) throws IOException {
            unpackCount.incrementAndGet();
            try (OutputStream out = Files.newOutputStream(directory.resolve("blob"))) {
                out.write(in.readNBytes(ScenarioSupport.PIECE_SIZE));
                onUnpack();
                in.transferTo(out);
            }
        }

        @Override
        public Object open(Path directory, FormatContext context) throws IOException {
            Path file = directory.resolve("blob");
            AtomicBoolean destroyed = new AtomicBoolean();
            context.onDestroy(() -> destroyed.set(true));
            try (FileChannel channel = FileChannel.open(file)) {
                MappedByteBuffer bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
                return new MappedBlob(bytes, file, destroyed);
            }
        }
    }
}
