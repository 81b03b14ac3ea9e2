package io.piececast.benchmarks.files;

import io.piececast.benchmarks.Hosts;
import io.piececast.benchmarks.LauncherCommands;
import java.nio.file.Path;
import java.util.List;

/** {@code piececast send}, and once that has printed its token, {@code piececast get} on each other host. */
final class SendAndGet extends FileTransferRun {
    private final List<String> flags;

    SendAndGet(Hosts hosts, Path file, List<String> flags) {
        super(hosts, file);
        this.flags = flags;
    }

    /** Building the command and its class-data archive is part of installing it, and not of the time. */
    @Override
    void prepare() {
        LauncherCommands.runSubcommand("warm-up");
    }

    @Override
    Program startSender() {
        return Program.startPiececast(hosts, 0, flags, "send", "--bind", hosts.getAddress(0), file.toString());
    }

    @Override
    String awaitDescriptor(Program sender) {
        return sender.awaitLine();
    }

    @Override
    Program startReceiver(int host, String token, Path outputDirectory) {
        return Program.startPiececast(hosts, host, flags, "get", token, outputDirectory.toString());
    }
}
