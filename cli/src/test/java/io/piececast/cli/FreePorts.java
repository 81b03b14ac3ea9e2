package io.piececast.cli;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

final class FreePorts {
    private FreePorts() {}

    /** Returns a port below the ephemeral range, so that no other socket gets it before the test binds it. */
    static String findPort() throws IOException {
        for (int attempt = 1; ; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 17_000);
            try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return String.valueOf(port);
            } catch (BindException e) {
                if (attempt == 100) {
                    throw e;
                }
            }
        }
    }
}
