/** The {@code lz4} codec. */
@SuppressWarnings("module") // The digit is part of the name, not a version.
module io.piececast.codec.lz4 {
    requires transitive io.piececast;
    requires org.lz4.java;

    exports io.piececast.codec.lz4;

    provides io.piececast.spi.CodecProvider with
            io.piececast.codec.lz4.Lz4CodecProvider;
}
