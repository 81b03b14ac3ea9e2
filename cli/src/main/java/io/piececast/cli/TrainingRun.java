package io.piececast.cli;

import io.piececast.BroadcastManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Runs a small transfer on loopback, so that {@code piececast warm-up} can record the classes that it loads. */
final class TrainingRun {
    private static final int RANDOM_BYTE_COUNT = 1 << 20;

    private TrainingRun() {}

    public static void main(String[] args) throws IOException {
        Path workDirectory = Path.of(args[0]);
        Path source = Files.createDirectory(workDirectory.resolve("source"));
        byte[] bytes = new byte[RANDOM_BYTE_COUNT];
        new SplittableRandom().nextBytes(bytes);
        Files.write(source.resolve("file"), Arrays.copyOf(bytes, 2 * RANDOM_BYTE_COUNT));
        Path settings = Files.createFile(workDirectory.resolve("settings"));
        System.setProperty("piececast.config", settings.toString());
        System.setProperty(
                "piececast.store.dir", workDirectory.resolve("sender").toString());
        try (BroadcastManager sender = BroadcastManager.builder()
                .set("piececast.bind.host", "127.0.0.1")
                .set("piececast.jmx", "false")
                .open()) {
            System.setProperty(
                    "piececast.store.dir", workDirectory.resolve("receiver").toString());
            Main.main(new String[] {
                "get",
                sender.broadcastFile(source).token(),
                workDirectory.resolve("copy").toString()
            });
        }
    }
}
