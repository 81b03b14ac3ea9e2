package io.piececast.runtime.state;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Creates and syncs files that only their owner can access. Without POSIX permissions, they inherit their parent's. */
final class PrivateFiles {
    static final Set<PosixFilePermission> DIRECTORY_PERMISSIONS = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> FILE_PERMISSIONS = PosixFilePermissions.fromString("rw-------");

    private PrivateFiles() {}

    static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    static FileAttribute<?>[] getFileAttributes(Path file) {
        return toAttributes(file, FILE_PERMISSIONS);
    }

    /** Creates {@code directory} and its missing parents, durably. */
    static void createDirectories(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            createDirectories(parent);
            Files.createDirectories(directory, toAttributes(directory, DIRECTORY_PERMISSIONS));
            sync(parent);
        }
    }

    /** Flushes a file, or a directory's entries, to the disk. Unlike a {@code FileChannel}, it ignores an interrupt. */
    static void sync(Path path) throws IOException {
        boolean isDirectory = Files.isDirectory(path);
        // Windows cannot open a directory, and syncs only a file that is open for writing.
        if (isPosix(path) || !isDirectory) {
            try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(
                    path, isPosix(path) ? StandardOpenOption.READ : StandardOpenOption.WRITE)) {
                channel.force(true);
            }
        }
    }

    private static FileAttribute<?>[] toAttributes(Path path, Set<PosixFilePermission> permissions) {
        return isPosix(path)
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(permissions)}
                : new FileAttribute<?>[0];
    }
}
