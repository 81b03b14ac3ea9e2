package io.piececast.examples.plugins;

import io.piececast.spi.PluginContext;
import io.piececast.spi.Transport;
import io.piececast.spi.TransportProvider;

/** Provides the transport {@code socket}. */
public final class SocketTransportProvider implements TransportProvider {
    @Override
    public String name() {
        return "socket";
    }

    @Override
    public Transport create(PluginContext context) {
        return new SocketTransport();
    }
}
