package io.piececast.codec.zstd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.CodecProvider;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.PluginKind;
import io.piececast.testkit.CodecContract;
import io.piececast.testkit.PluginRig;
import java.nio.ByteBuffer;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ZstdCodecTest extends CodecContract {
    @Override
    protected CodecProvider provider() {
        return new ZstdCodecProvider();
    }

    @Test
    void aHigherLevelSendsFewerBytes() {
        assertThat(getCompressedSize("19")).isLessThan(getCompressedSize("1"));
    }

    private int getCompressedSize(String level) {
        byte[] text = new Random(1)
                .ints(10_000, 0, 500)
                .mapToObj(n -> "word" + n)
                .collect(Collectors.joining(" "))
                .getBytes(UTF_8);
        Properties settings = new Properties();
        settings.setProperty("piececast.codec.zstd.level", level);
        try (PluginRig rig = new PluginRig()) {
            CompressionCodec codec = rig.create(PluginKind.CODEC, provider(), settings);
            return codec.compress(ByteBuffer.wrap(text), ByteBuffer.allocate(codec.maxCompressedLength(text.length)));
        }
    }
}
