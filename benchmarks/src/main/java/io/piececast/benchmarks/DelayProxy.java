package io.piececast.benchmarks;

import io.piececast.spi.DaemonThreads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A loopback proxy that delays both directions, so that the time of a read counts its round trips. */
final class DelayProxy implements AutoCloseable {
    static final double ROUND_TRIP_SECONDS = 0.1;

    private final ExecutorService relayExecutor = Executors.newCachedThreadPool(new DaemonThreads("delay-proxy"));
    private final java.util.concurrent.ScheduledExecutorService delayScheduler =
            Executors.newSingleThreadScheduledExecutor(new DaemonThreads("delay-proxy-timer"));
    private final InetAddress loopback = InetAddress.getLoopbackAddress();
    private final ServerSocket serverSocket = new ServerSocket(0, 0, loopback);
    private final int originPort;

    DelayProxy() throws IOException {
        try (ServerSocket portProbe = new ServerSocket(0, 0, loopback)) {
            originPort = portProbe.getLocalPort();
        }
        var _ = relayExecutor.submit(this::accept);
    }

    /** Returns the flags that put an origin behind this proxy. */
    List<String> getOriginFlags() {
        return List.of(
                "-Dpiececast.bind.port=" + originPort, "-Dpiececast.advertised.port=" + serverSocket.getLocalPort());
    }

    @Override
    public void close() throws IOException {
        serverSocket.close();
        relayExecutor.shutdownNow();
        delayScheduler.shutdownNow();
    }

    private boolean accept() throws IOException {
        while (true) {
            Socket receiver = serverSocket.accept();
            Socket origin = new Socket(loopback, originPort);
            var _ = relayExecutor.submit(() -> relay(receiver, origin));
            var _ = relayExecutor.submit(() -> relay(origin, receiver));
        }
    }

    private boolean relay(Socket from, Socket to) throws IOException {
        try (to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[1 << 16];
            for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                byte[] bytes = Arrays.copyOf(buffer, length);
                Callable<Boolean> write = () -> {
                    to.getOutputStream().write(bytes);
                    return true;
                };
                var _ = delayScheduler.schedule(write, Math.round(ROUND_TRIP_SECONDS * 500), TimeUnit.MILLISECONDS);
            }
        }
        return true;
    }
}
