package io.piececast.benchmarks.files;

import io.piececast.benchmarks.Hosts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** An rsync daemon on host 0, and for each update a client on every other host, all at once. They sync nothing to disk. */
final class RsyncMirror extends Mirror {
    private static final int MAX_CONNECT_ATTEMPTS = 200;

    private final String url;

    RsyncMirror(Hosts hosts, SourceChange change) {
        super(hosts, change);
        this.url = "rsync://" + hosts.getAddress(0) + "/source/" + source.getFileName();
        Path configuration = hosts.getDirectory().resolve("rsyncd.conf");
        try {
            Files.writeString(configuration, """
                    use chroot = no
                    reverse lookup = no
                    uid = 0
                    gid = 0
                    log file = /dev/stderr
                    [source]
                    path = %s
                    """.formatted(source.getParent()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        var _ = start(0, "--daemon", "--no-detach", "--config=" + configuration, "--address=" + hosts.getAddress(0));
        for (int attempt = 0; start(1, "--list-only", url).awaitExit() != 0; attempt++) {
            if (attempt == MAX_CONNECT_ATTEMPTS) {
                throw new IllegalStateException("The rsync daemon did not start");
            }
        }
    }

    @Override
    void update() {
        streamReceivers()
                .mapToObj(host -> start(host, "-az", url, getCopy(host).getParent() + "/"))
                .toList()
                .forEach(Program::awaitSuccess);
    }

    private Program start(int host, String... arguments) {
        return new Program(
                hosts,
                host,
                Stream.concat(Stream.of("rsync"), Stream.of(arguments)).toList(),
                Map.of());
    }
}
