package io.piececast.codec.lz4;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.CodecProvider;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.PluginContext;
import io.piececast.testkit.CodecContract;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.List;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.util.Native;
import org.junit.jupiter.api.Test;

class Lz4CodecTest extends CodecContract {
    @Override
    protected CodecProvider provider() {
        return new Lz4CodecProvider();
    }

    @Test
    void loadsNativeCodeInAJobsClassLoaderOnlyForTheFirstBlock() throws Exception {
        URL[] classPath = {
            getLocation(Lz4CodecProvider.class), getLocation(CodecProvider.class), getLocation(LZ4Factory.class)
        };
        try (URLClassLoader loader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
            Class<?> providerClass = loader.loadClass(Lz4CodecProvider.class.getName());
            Class<?> codecClass = loader.loadClass(CompressionCodec.class.getName());
            var isLoaded = loader.loadClass(Native.class.getName()).getMethod("isLoaded");
            Object codec = providerClass
                    .getMethod("create", loader.loadClass(PluginContext.class.getName()))
                    .invoke(providerClass.getConstructor().newInstance(), (Object) null);
            int capacity =
                    (int) codecClass.getMethod("maxCompressedLength", int.class).invoke(codec, 1000);
            assertThat(isLoaded.invoke(null)).isEqualTo(false);

            codecClass
                    .getMethod("compress", ByteBuffer.class, ByteBuffer.class)
                    .invoke(codec, ByteBuffer.allocate(1000), ByteBuffer.allocate(capacity));
            assertThat(isLoaded.invoke(null)).isEqualTo(true);
        }
    }

    private static URL getLocation(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    @Test
    void theNativeAndTheJavaImplementationReadEachOther() throws IOException {
        byte[] text = "to be or not to be ".repeat(1000).getBytes(UTF_8);
        List<CompressionCodec> codecs =
                List.of(new Lz4Codec(LZ4Factory::nativeInstance), new Lz4Codec(LZ4Factory::safeInstance));
        for (int writer = 0; writer < 2; writer++) {
            ByteBuffer compressed = ByteBuffer.allocate(codecs.get(writer).maxCompressedLength(text.length));
            compressed.limit(codecs.get(writer).compress(ByteBuffer.wrap(text), compressed));
            byte[] restored = new byte[text.length];
            codecs.get(1 - writer).decompress(compressed, ByteBuffer.wrap(restored));
            assertThat(compressed.remaining()).isLessThan(text.length / 10);
            assertThat(restored).isEqualTo(text);
        }
    }
}
