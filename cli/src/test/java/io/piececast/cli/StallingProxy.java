package io.piececast.cli;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Forwards loopback connections to a port, but only the first {@code maxResponseBytes} of each response. */
final class StallingProxy implements AutoCloseable {
    private final ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    StallingProxy(int targetPort, long maxResponseBytes) throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket client = server.accept();
                    sockets.add(client);
                    Socket target = new Socket(InetAddress.getLoopbackAddress(), targetPort);
                    sockets.add(target);
                    startForwarding(client, target, Long.MAX_VALUE);
                    startForwarding(target, client, maxResponseBytes);
                }
            } catch (IOException _) {
                // The proxy is closed.
            }
        });
    }

    int getPort() {
        return server.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private static void startForwarding(Socket from, Socket to, long maxBytes) {
        Thread.startVirtualThread(() -> {
            try {
                ByteStreams.limit(from.getInputStream(), maxBytes).transferTo(to.getOutputStream());
            } catch (IOException _) {
                // One end has closed its socket.
            }
        });
    }
}
