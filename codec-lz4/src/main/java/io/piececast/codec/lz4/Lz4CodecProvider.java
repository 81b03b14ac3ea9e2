package io.piececast.codec.lz4;

import io.piececast.spi.CodecProvider;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.PluginContext;
import net.jpountz.lz4.LZ4Factory;

/** Provides the {@code lz4} codec. */
public final class Lz4CodecProvider implements CodecProvider {
    @Override
    public String name() {
        return "lz4";
    }

    @Override
    public long paysUpTo() {
        return Long.MAX_VALUE;
    }

    /** Loads neither implementation until a block is compressed or decompressed. Both write the same format. */
    @Override
    public CompressionCodec create(PluginContext context) {
        // Without native access, loading the library prints a warning, or fails under deny.
        return LZ4Factory.class.getModule().isNativeAccessEnabled()
                ? new Lz4Codec(Lz4CodecProvider::loadNativeFactory)
                : new Lz4Codec(LZ4Factory::safeInstance);
    }

    /** Not {@code fastestInstance()}, which never loads native code outside the system class loader. */
    private static LZ4Factory loadNativeFactory() {
        try {
            return LZ4Factory.nativeInstance();
        } catch (LinkageError | AssertionError | UnsupportedOperationException e) {
            System.getLogger("io.piececast")
                    .log(
                            System.Logger.Level.INFO,
                            "lz4 runs in Java, which is slower. Its native library is unpacked into java.io.tmpdir,"
                                    + " which must be writable and allow execution. " + e);
            return LZ4Factory.safeInstance();
        }
    }
}
