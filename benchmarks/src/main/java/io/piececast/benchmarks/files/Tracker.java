package io.piececast.benchmarks.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Shorts;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.Set;

/** A BitTorrent tracker for one torrent, which tells each peer of all that have announced themselves. */
final class Tracker {
    static final int PEER_PORT = 6881;

    private Tracker() {}

    /** Serves until the JVM ends, and returns the port. */
    static int start(String address) throws IOException {
        Set<InetAddress> peers = new LinkedHashSet<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getByName(address), 0), 0);
        server.createContext("/announce", exchange -> {
            InetAddress caller = exchange.getRemoteAddress().getAddress();
            peers.add(caller);
            ByteArrayOutputStream others = new ByteArrayOutputStream();
            peers.stream().filter(peer -> !peer.equals(caller)).forEach(peer -> {
                others.writeBytes(peer.getAddress());
                others.writeBytes(Shorts.toByteArray((short) PEER_PORT));
            });
            byte[] reply = ("d8:intervali1e5:peers" + bencode(others.toString(ISO_8859_1)) + "e").getBytes(ISO_8859_1);
            exchange.sendResponseHeaders(200, reply.length);
            try (OutputStream body = exchange.getResponseBody()) {
                body.write(reply);
            }
        });
        server.start();
        return server.getAddress().getPort();
    }

    static String bencode(String bytes) {
        return bytes.length() + ":" + bytes;
    }
}
