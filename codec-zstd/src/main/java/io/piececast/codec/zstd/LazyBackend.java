package io.piececast.codec.zstd;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Creates its backend for the first frame, so that a JVM whose blocks all stay raw loads none. */
final class LazyBackend implements ZstdBackend {
    private final Supplier<ZstdBackend> factory;
    private @Nullable ZstdBackend backend;

    LazyBackend(Supplier<ZstdBackend> factory) {
        this.factory = factory;
    }

    @Override
    public int compress(ByteBuffer source, ByteBuffer target) {
        return getBackend().compress(source, target);
    }

    @Override
    public int compressPlane(ByteBuffer source, ByteBuffer target) {
        return getBackend().compressPlane(source, target);
    }

    @Override
    public int decompress(ByteBuffer source, ByteBuffer target) throws IOException {
        return getBackend().decompress(source, target);
    }

    @Override
    public void close() {
        if (backend != null) {
            backend.close();
        }
    }

    private ZstdBackend getBackend() {
        if (backend == null) {
            backend = factory.get();
        }
        return backend;
    }
}
