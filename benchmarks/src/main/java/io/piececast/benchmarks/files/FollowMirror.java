package io.piececast.benchmarks.files;

import io.piececast.benchmarks.Hosts;
import java.util.List;

/** {@code piececast send --watch} with no settling time, and {@code get --follow} on every other host. */
final class FollowMirror extends Mirror {
    private final List<Program> followers;

    /** Returns once every follower has version 1. The programs end with the hosts. */
    FollowMirror(Hosts hosts, SourceChange change, List<String> flags) {
        super(hosts, change);
        String token = Program.startPiececast(hosts, 0, flags, "send", "--watch", "--settle", "0s", source.toString())
                .awaitLine();
        this.followers = streamReceivers()
                .mapToObj(host -> Program.startPiececast(
                        hosts,
                        host,
                        flags,
                        "get",
                        "--follow",
                        "--force",
                        token,
                        getCopy(host).toString()))
                .toList();
        followers.forEach(Program::awaitLine);
    }

    @Override
    void update() {
        followers.forEach(Program::awaitLine);
    }
}
