package io.piececast.runtime.plugin;

import io.piececast.spi.CodecProvider;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.PluginContext;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The codec {@code none}, which copies its input: no piece shrinks, so all stay raw. */
public final class NoCodec implements CodecProvider, CompressionCodec {
    @Override
    public String name() {
        return StandardPlugins.NO_CODEC;
    }

    @Override
    public CompressionCodec create(PluginContext context) {
        return this;
    }

    @Override
    public int maxCompressedLength(int length) {
        return length;
    }

    @Override
    public int compress(ByteBuffer source, ByteBuffer target) {
        target.put(target.position(), source, source.position(), source.remaining());
        return source.remaining();
    }

    @Override
    public int decompress(ByteBuffer source, ByteBuffer target) throws IOException {
        if (source.remaining() > target.remaining()) {
            throw new IOException(
                    "The source's " + source.remaining() + " bytes exceed the target's " + target.remaining());
        }
        return compress(source, target);
    }
}
