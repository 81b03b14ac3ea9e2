package io.piececast.transport.netty;

import io.piececast.spi.TransportProvider;
import io.piececast.testkit.TransportContract;

class NettyTransportContractTest extends TransportContract {
    @Override
    protected TransportProvider provider() {
        return new NettyTransportProvider();
    }
}
