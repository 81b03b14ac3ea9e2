/** The {@code torrent} factory, the {@code array} format and the {@code java} serializer. Users see none of it. */
module io.piececast.core {
    requires io.piececast.runtime;
    requires com.google.common;
    requires jdk.unsupported;

    provides io.piececast.spi.FactoryProvider with
            io.piececast.core.torrent.TorrentFactoryProvider;
    provides io.piececast.spi.FormatProvider with
            io.piececast.core.format.ArrayFormat;
    provides io.piececast.spi.SerializerProvider with
            io.piececast.core.serializer.JavaSerializerProvider;
}
