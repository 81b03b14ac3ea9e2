package io.piececast.benchmarks.files;

import io.piececast.benchmarks.Hosts;
import java.util.List;

/** For each update a new {@code piececast send}, and {@code get --force} over each copy. */
final class GetMirror extends Mirror {
    private final List<String> flags;

    GetMirror(Hosts hosts, SourceChange change, List<String> flags) {
        super(hosts, change);
        this.flags = flags;
    }

    @Override
    void update() {
        try (Program sender = Program.startPiececast(hosts, 0, flags, "send", source.toString())) {
            String token = sender.awaitLine();
            streamReceivers()
                    .mapToObj(host -> Program.startPiececast(
                            hosts,
                            host,
                            flags,
                            "get",
                            "--force",
                            "--no-target-directory",
                            token,
                            getCopy(host).toString()))
                    .toList()
                    .forEach(Program::awaitSuccess);
        }
    }
}
