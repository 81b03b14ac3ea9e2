package io.piececast.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** Renames a file or a directory, also over another one. */
final class TreeMover {
    private TreeMover() {}

    /** What was at {@code target} is deleted, or is left in the parent of {@code source}. */
    static void move(Path source, Path target, boolean replace) throws IOException {
        boolean isSourceReadOnly = makeWritable(source);
        Path current = source;
        try {
            if (!replace || !Files.exists(target, NOFOLLOW_LINKS)) {
                Files.move(source, target);
            } else if (Files.isDirectory(source) || Files.isDirectory(target, NOFOLLOW_LINKS)) {
                replaceTree(source, target);
            } else {
                Files.move(source, target, ATOMIC_MOVE);
            }
            current = target;
        } finally {
            if (isSourceReadOnly) {
                makeReadOnly(current);
            }
        }
    }

    /** A rename cannot replace a non-empty directory. */
    private static void replaceTree(Path source, Path target) throws IOException {
        boolean isTargetReadOnly = makeWritable(target);
        try {
            if (!LinuxFileCalls.tryExchange(source, target)) {
                replaceInTwoSteps(source, target);
            }
        } catch (IOException e) {
            if (isTargetReadOnly) {
                makeReadOnly(target);
            }
            throw e;
        }
    }

    private static void replaceInTwoSteps(Path source, Path target) throws IOException {
        Path backup = Files.move(target, source.resolveSibling(UUID.randomUUID().toString()), ATOMIC_MOVE);
        try {
            Files.move(source, target);
        } catch (IOException e) {
            Files.move(backup, target);
            throw e;
        }
    }

    /** Moving a directory to another parent needs write permission on it. Returns whether that had to be added. */
    private static boolean makeWritable(Path path) throws IOException {
        boolean isReadOnly = Files.isDirectory(path, NOFOLLOW_LINKS) && !Files.isWritable(path);
        if (isReadOnly) {
            AttributePolicy.setMode(path, FileStat.of(path).mode() | AttributePolicy.OWNER_WRITE);
        }
        return isReadOnly;
    }

    private static void makeReadOnly(Path path) throws IOException {
        AttributePolicy.setMode(path, FileStat.of(path).mode() & ~AttributePolicy.OWNER_WRITE);
    }
}
