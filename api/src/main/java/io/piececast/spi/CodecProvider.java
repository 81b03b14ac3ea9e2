package io.piececast.spi;

/** The service type of {@link CompressionCodec} plugins, selected by {@code piececast.codec}. */
public interface CodecProvider extends Provider<CompressionCodec> {
    /**
     * Returns the fastest link, in bytes per second, on which this codec saves more time than it costs. Of the codecs
     * whose limit covers the link, {@code auto} selects the one with the lowest limit. It never selects one that
     * returns 0.
     */
    default long paysUpTo() {
        return 0;
    }
}
