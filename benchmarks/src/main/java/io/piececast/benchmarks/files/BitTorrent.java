package io.piececast.benchmarks.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.hash.Hashing;
import io.piececast.benchmarks.Hosts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * {@code aria2c} on every host, with a tracker on host 0 and every other way of finding peers turned off. Making the
 * torrent and starting the tracker are not timed, and the seeder does not check its file.
 */
final class BitTorrent extends FileTransferRun {
    private static final int PIECE_SIZE = 1 << 20;
    private static final List<String> ARIA2 = List.of(
            "aria2c",
            "--no-conf",
            "--quiet",
            "--enable-dht=false",
            "--enable-dht6=false",
            "--bt-enable-lpd=false",
            "--enable-peer-exchange=false",
            "--disable-ipv6",
            "--async-dns=false",
            "--listen-port=" + Tracker.PEER_PORT,
            "--bt-tracker-interval=1",
            "--bt-request-peer-speed-limit=1000M",
            "--file-allocation=none",
            "--seed-ratio=0.0",
            "--on-bt-download-complete=/bin/echo");

    private final Path torrent;

    BitTorrent(Hosts hosts, Path file) {
        super(hosts, file);
        this.torrent = hosts.getDirectory().resolve("file.torrent");
    }

    @Override
    void prepare() throws IOException {
        String address = hosts.getAddress(0);
        int port = hosts.launchJvm(0, "tracker", List.of()).call(() -> Tracker.start(address));
        String info = "d6:lengthi" + Files.size(file) + "e4:name" + Tracker.bencode(String.valueOf(file.getFileName()))
                + "12:piece lengthi" + PIECE_SIZE + "e6:pieces" + Tracker.bencode(hashPieces()) + "7:privatei1ee";
        Files.writeString(
                torrent,
                "d8:announce" + Tracker.bencode("http://" + address + ":" + port + "/announce") + "4:info" + info + "e",
                ISO_8859_1);
    }

    @Override
    Program startSender() {
        return startAria2(0, "--bt-seed-unverified", "--dir=" + file.getParent());
    }

    @Override
    String awaitDescriptor(Program sender) {
        return torrent.toString();
    }

    @Override
    Program startReceiver(int host, String descriptor, Path outputDirectory) {
        return startAria2(host, "--dir=" + outputDirectory);
    }

    private Program startAria2(int host, String... arguments) {
        List<String> command = new ArrayList<>(ARIA2);
        command.addAll(List.of(arguments));
        command.add(torrent.toString());
        return new Program(hosts, host, command, Map.of("no_proxy", hosts.getAddress(0)));
    }

    @SuppressWarnings("deprecation") // The protocol prescribes SHA-1.
    private String hashPieces() throws IOException {
        StringBuilder hashes = new StringBuilder();
        try (InputStream in = Files.newInputStream(file)) {
            for (byte[] piece = in.readNBytes(PIECE_SIZE); piece.length > 0; piece = in.readNBytes(PIECE_SIZE)) {
                hashes.append(new String(Hashing.sha1().hashBytes(piece).asBytes(), ISO_8859_1));
            }
        }
        return hashes.toString();
    }
}
