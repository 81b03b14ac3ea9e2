package io.piececast.testkit;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Lists threads for leak tests. {@link Thread#getAllStackTraces} omits virtual threads, and a thread dump does not. */
public final class ThreadDumps {
    private static final Pattern LIBRARY_THREAD = Pattern.compile("^#\\d+ \"piececast-[^\"]*\"", Pattern.MULTILINE);

    private ThreadDumps() {}

    /**
     * Returns the id and name of each live thread whose name starts with {@code piececast-}, as {@code #12 "name"}.
     * Safe to call from any thread.
     *
     * @throws UncheckedIOException if the dump cannot be written to a temporary file
     */
    public static Set<String> listLibraryThreads() {
        try {
            return LIBRARY_THREAD
                    .matcher(dumpThreads())
                    .results()
                    .map(MatchResult::group)
                    .collect(Collectors.toSet());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String dumpThreads() throws IOException {
        Path directory = Files.createTempDirectory("piececast-threads");
        Path file = directory.resolve("dump").toAbsolutePath();
        try {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
            return Files.readString(file);
        } finally {
            Files.deleteIfExists(file);
            Files.delete(directory);
        }
    }
}
