/** The {@code netty} transport. */
module io.piececast.transport.netty {
    requires transitive io.piececast;
    requires io.netty.common;
    requires io.netty.transport;

    exports io.piececast.transport.netty;

    provides io.piececast.spi.TransportProvider with
            io.piececast.transport.netty.NettyTransportProvider;
}
