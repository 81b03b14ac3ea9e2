package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Creates and compares directory trees. */
final class FileTrees {
    private FileTrees() {}

    static Path writeFile(Path root, String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.writeString(root.resolve(name), text);
    }

    static Path createLink(Path root, String name, Object target) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.createSymbolicLink(root.resolve(name), Path.of(target.toString()));
    }

    /** Returns the attributes that a copy must preserve, keyed by URI-escaped path, which is locale-independent. */
    static Map<String, String> describeTree(Path root) throws IOException {
        Map<String, String> entries = new TreeMap<>();
        int prefixLength = root.getParent().toUri().getRawPath().length();
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                entries.put(path.toUri().getRawPath().substring(prefixLength), describeEntry(path));
            }
        }
        return entries;
    }

    static void runShell(Path directory, String script) throws IOException, InterruptedException {
        Process shell = new ProcessBuilder("sh", "-ec", script)
                .directory(directory.toFile())
                .start();
        assertThat(shell.waitFor()).as(script).isZero();
    }

    private static String describeEntry(Path path) throws IOException {
        if (Files.isSymbolicLink(path)) {
            return "link to " + Files.readSymbolicLink(path);
        }
        if (Files.isDirectory(path)) {
            return "directory";
        }
        return (Files.getPosixFilePermissions(path).contains(PosixFilePermission.OWNER_EXECUTE)
                        ? "executable "
                        : "file ")
                + MoreFiles.asByteSource(path).hash(Hashing.murmur3_128());
    }
}
