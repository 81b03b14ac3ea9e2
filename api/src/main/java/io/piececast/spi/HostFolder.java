package io.piececast.spi;

import io.piececast.RuntimeBridge;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import org.jspecify.annotations.Nullable;

/**
 * A directory that only its user can enter, held by each JVM of this host that has opened it under the same name. The
 * last to close it, or a later JVM if that one was killed, deletes it. Safe to use from any thread.
 */
public interface HostFolder extends AutoCloseable {
    /** Returns the directory, which is the same for all that hold it. */
    Path path();

    /** Returns this holder's claim on filling the directory. */
    Claim claim();

    /** Releases the directory. Idempotent; a second caller waits for the first. */
    @Override
    void close();

    /**
     * Returns a directory under {@code java.io.tmpdir} that is not shared and counts against no budget. If it is not
     * closed, it is deleted at exit, or by a later JVM after a kill.
     */
    static HostFolder temporary() throws IOException {
        return new TemporaryDirectory(RuntimeBridge.getInstance().createTemporaryDirectory());
    }

    /** Deletes {@code root} and all under it, read-only directories too. Follows no link, and only logs a failure. */
    static void deleteTree(Path root) {
        try {
            Files.walkFileTree(root, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes)
                        throws IOException {
                    if (!Files.isWritable(directory)) {
                        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
                    }
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                    Files.deleteIfExists(file);
                    return FileVisitResult.CONTINUE;
                }

                // Another JVM may be deleting it too.
                @Override
                public FileVisitResult visitFileFailed(Path file, IOException e) {
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult postVisitDirectory(Path directory, @Nullable IOException e) throws IOException {
                    Files.deleteIfExists(directory);
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot delete " + root, e);
        }
    }
}
