package io.piececast.transport.aeron;

import io.piececast.ConfigException;
import io.piececast.config.Config;
import io.piececast.config.ConfigKey;
import io.piececast.spi.PluginContext;
import io.piececast.spi.Transport;
import io.piececast.spi.TransportProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.agrona.UnsafeApi;

/** Provides the {@code aeron} transport. */
public final class AeronTransportProvider implements TransportProvider {
    static final ConfigKey<Path> DRIVER = ConfigKey.ofPath("piececast.transport.aeron.driver")
            .defaultDescribedAs("an embedded driver")
            .doc("The directory (aeron.dir) of a running media driver to use.");

    static final ConfigKey<Path> DIR = ConfigKey.ofPath("piececast.transport.aeron.dir")
            .defaultDescribedAs("java.io.tmpdir")
            .doc("Where the embedded media driver maps its buffers.");

    static final ConfigKey<Integer> MAX_PEERS = ConfigKey.ofInt("piececast.transport.aeron.max.peers", 1, 16_384)
            .defaultValue(512)
            .doc("The most connections at a time. Each maps 3 MiB.");

    static final ConfigKey<Long> DATAGRAM_SIZE = ConfigKey.ofSize("piececast.transport.aeron.datagram.size", 512, 8960)
            .defaultValue(1408L)
            .doc("The largest UDP payload to send. Keep it 48 bytes or more below the network's MTU.");

    static final ConfigKey<Long> RECEIVE_BUFFER = ConfigKey.ofSize(
                    "piececast.transport.aeron.receive.buffer", 64 << 10, 1 << 30)
            .defaultValue(4L << 20)
            .doc("The receive buffer that the embedded media driver asks for on each port. The system may grant less.");

    @Override
    public String name() {
        return "aeron";
    }

    @Override
    public List<ConfigKey<?>> keys() {
        return List.of(DRIVER, DIR, MAX_PEERS, DATAGRAM_SIZE, RECEIVE_BUFFER);
    }

    @Override
    public Transport create(PluginContext context) {
        return start(context.config());
    }

    static Transport start(Config config) {
        Module agrona = UnsafeApi.class.getModule();
        if (!Object.class.getModule().isExported("jdk.internal.misc", agrona)) {
            throw new ConfigException("The aeron transport needs the JVM flag "
                    + UdpOffload.formatAddOpens("jdk.internal.misc", agrona) + " and, for full speed, "
                    + UdpOffload.FLAG
                    + ". Add both to the java command or to JDK_JAVA_OPTIONS.");
        }
        try {
            return AeronTransport.start(config);
        } catch (IOException e) {
            throw new ConfigException("The aeron transport could not start: " + e.getMessage(), e);
        }
    }
}
