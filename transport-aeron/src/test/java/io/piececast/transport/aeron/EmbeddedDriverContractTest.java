package io.piececast.transport.aeron;

import io.piececast.spi.TransportProvider;
import io.piececast.testkit.TransportContract;

class EmbeddedDriverContractTest extends TransportContract {
    @Override
    protected TransportProvider provider() {
        return new AeronTransportProvider();
    }
}
