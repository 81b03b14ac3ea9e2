package io.piececast.transport.aeron;

import io.piececast.ConfigException;
import io.piececast.runtime.config.ConfigParser;
import io.piececast.runtime.config.ConfigSources;
import io.piececast.spi.Connection;
import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Properties;
import java.util.Queue;

/** Sends every frame back. As a program it listens on loopback, prints its port and ends with its standard input. */
final class EchoServer implements ConnectionHandler {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final Queue<ByteBuffer> pendingFrames = new ArrayDeque<>();
    private Connection connection;

    /** Starts a transport with settings such as {@code max.peers=2}. */
    static Transport startTransport(String... settings) {
        Properties properties = new Properties();
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            properties.setProperty("piececast.transport.aeron." + parts[0], parts[1]);
        }
        return AeronTransportProvider.start(ConfigParser.parse(
                new AeronTransportProvider().keys(), ConfigSources.none().withCode(properties), problem -> {
                    throw new ConfigException(problem);
                }));
    }

    public static void main(String[] settings) throws IOException {
        try (Transport transport = startTransport(settings)) {
            System.out.println(transport.listen(ANY_PORT, EchoServer::new).getPort());
            System.in.readAllBytes();
        }
    }

    @Override
    public void onOpen(Connection opened) {
        connection = opened;
    }

    @Override
    public int maxFrameSize() {
        return Connection.MAX_FRAME_SIZE;
    }

    @Override
    public void onFrame(ByteBuffer frame) {
        pendingFrames.add(ByteBuffer.allocate(frame.remaining()).put(frame).flip());
        onWritable();
    }

    @Override
    public void onWritable() {
        while (!pendingFrames.isEmpty() && connection.send(pendingFrames.peek(), null) == Connection.SendResult.SENT) {
            pendingFrames.remove();
        }
    }

    @Override
    public void onClose(Throwable cause) {}
}
