package io.piececast.benchmarks.files;

import io.piececast.benchmarks.Commands;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.SplittableRandom;

/** A change to real files: the JDK's {@code lib/modules}, or all of its {@code lib} directory. */
enum SourceChange {
    /** 100 edits of 100 bytes, at random offsets. */
    EDITS,
    /** 4 KiB in front. */
    INSERTION,
    /** The directory, as it was. */
    NONE;

    private static final Path JDK_LIB = Path.of(System.getProperty("java.home"), "lib");

    /** Creates the original in {@code directory}, and returns its path. */
    Path createSource(Path directory) {
        Path original = this == NONE ? JDK_LIB : JDK_LIB.resolve("modules");
        Commands.run("cp", "-RLp", original.toString(), directory.toString());
        return directory.resolve(original.getFileName());
    }

    /** Writes the changed file beside {@code source}, and returns the action that renames it into place. */
    Runnable prepare(Path source, long seed) {
        if (this == NONE) {
            return () -> {};
        }
        try {
            SplittableRandom random = new SplittableRandom(seed);
            byte[] content = Files.readAllBytes(source);
            byte[] prefix = new byte[this == INSERTION ? 4096 : 0];
            random.nextBytes(prefix);
            byte[] edit = new byte[100];
            for (int remaining = this == EDITS ? 100 : 0; remaining > 0; remaining--) {
                random.nextBytes(edit);
                System.arraycopy(edit, 0, content, random.nextInt(content.length - edit.length), edit.length);
            }
            Path changed = Files.write(source.resolveSibling("changed"), prefix);
            Files.write(changed, content, StandardOpenOption.APPEND);
            // rsync skips a file whose size and whole seconds are the same.
            Files.setLastModifiedTime(
                    changed,
                    FileTime.from(Files.getLastModifiedTime(source).toInstant().plusSeconds(2)));
            return () -> {
                if (!changed.toFile().renameTo(source.toFile())) {
                    throw new IllegalStateException("Cannot rename " + changed);
                }
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
