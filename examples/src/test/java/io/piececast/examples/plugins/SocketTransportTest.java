package io.piececast.examples.plugins;

import io.piececast.spi.TransportProvider;
import io.piececast.testkit.TransportContract;

class SocketTransportTest extends TransportContract {
    @Override
    protected TransportProvider provider() {
        return new SocketTransportProvider();
    }
}
