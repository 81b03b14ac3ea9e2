package io.piececast.core.scenarios;

import io.piececast.BroadcastManager;
import io.piececast.table.BroadcastTable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Fixtures for feeds with {@code piececast.state.dir}. */
abstract class FeedStateScenario extends FeedScenario {
    static final int ENTRY_COUNT = 20_000;

    @TempDir
    Path workDirectory;

    /** A port outside the ephemeral range, so that no other test takes it during a restart. */
    private final String portSetting = "bind.port=" + findFreePort();

    private boolean hasStarted;

    /** Only the first run names a port, so each restart must find it in the state. */
    final BroadcastManager startPublisher(String... settings) {
        return openIsolatedManager(listPublisherSettings(settings));
    }

    final String[] listPublisherSettings(String... settings) {
        Stream<String> own = Stream.of("state.dir=" + getPublisherState(), hasStarted ? "bind.port=0" : portSetting);
        hasStarted = true;
        return Stream.concat(own, Stream.of(settings)).toArray(String[]::new);
    }

    final BroadcastManager startReader(String... settings) {
        return openIsolatedManager(Stream.concat(Stream.of("state.dir=" + getReaderState()), Stream.of(settings))
                .toArray(String[]::new));
    }

    final Path getPublisherState() {
        return workDirectory.resolve("publisher");
    }

    final Path getReaderState() {
        return workDirectory.resolve("reader");
    }

    static Map<String, Long> createEntries() {
        SplittableRandom random = new SplittableRandom(1);
        Map<String, Long> entries = new HashMap<>();
        for (int index = 0; index < ENTRY_COUNT; index++) {
            entries.put("key-" + index, random.nextLong());
        }
        return entries;
    }

    static BroadcastTable<String, Long> createTable() {
        return BroadcastTable.copyOf(createEntries());
    }

    /** Returns the bytes of all files under {@code root}, one character each. */
    static String readAllFiles(Path root) throws IOException {
        StringBuilder text = new StringBuilder();
        for (Path file : listFiles(root)) {
            // Opening a lock file would drop this process's lock.
            text.append(Files.size(file) == 0 ? "" : Files.readString(file, StandardCharsets.ISO_8859_1));
        }
        return text.toString();
    }

    /** Flips a bit in each file of values. */
    static void corruptValues(Path root) throws IOException {
        for (Path file : listFiles(root)) {
            if (file.toString().matches(".*\\.(pack|files).*") && Files.size(file) > 0) {
                byte[] bytes = Files.readAllBytes(file);
                bytes[bytes.length / 2] ^= 1;
                Files.delete(file);
                Files.write(file, bytes);
            }
        }
    }
}
