package io.piececast.codec.zstd;

import io.piececast.spi.CodecProvider;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.PluginContext;
import io.piececast.testkit.CodecContract;

/** {@link ZstdCodecTest} covers the system's library, where there is one. */
class BundledZstdCodecTest extends CodecContract {
    @Override
    protected CodecProvider provider() {
        return new CodecProvider() {
            @Override
            public String name() {
                return "zstd";
            }

            @Override
            public CompressionCodec create(PluginContext context) {
                return new ZstdCodec(() -> new NativeZstdBackend(new BundledZstdLibrary(), 1));
            }
        };
    }
}
