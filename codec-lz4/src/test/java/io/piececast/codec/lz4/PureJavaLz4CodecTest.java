package io.piececast.codec.lz4;

import io.piececast.spi.CodecProvider;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.PluginContext;
import io.piececast.testkit.CodecContract;
import net.jpountz.lz4.LZ4Factory;

/** The implementation that runs where native code may not be loaded. */
class PureJavaLz4CodecTest extends CodecContract {
    @Override
    protected CodecProvider provider() {
        return new CodecProvider() {
            @Override
            public String name() {
                return "lz4";
            }

            @Override
            public CompressionCodec create(PluginContext context) {
                return new Lz4Codec(LZ4Factory::safeInstance);
            }
        };
    }
}
