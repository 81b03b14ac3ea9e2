/** The {@code zstd} codec. */
module io.piececast.codec.zstd {
    requires transitive io.piececast;
    requires com.github.luben.zstd_jni;

    exports io.piececast.codec.zstd;

    provides io.piececast.spi.CodecProvider with
            io.piececast.codec.zstd.ZstdCodecProvider;
}
