package io.piececast.examples.plugins;

import io.piececast.config.ConfigKey;
import io.piececast.spi.CodecProvider;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.PluginContext;
import java.util.List;

/** Provides the codec {@code deflate}. */
public final class DeflateCodecProvider implements CodecProvider {
    private static final ConfigKey<Integer> LEVEL = ConfigKey.ofInt("piececast.codec.deflate.level", 1, 9)
            .defaultValue(6)
            .doc("Higher levels take longer and send fewer bytes.");

    @Override
    public String name() {
        return "deflate";
    }

    @Override
    public List<ConfigKey<?>> keys() {
        return List.of(LEVEL);
    }

    @Override
    public CompressionCodec create(PluginContext context) {
        return new DeflateCodec(context.config().get(LEVEL));
    }
}
