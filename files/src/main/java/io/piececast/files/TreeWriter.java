package io.piececast.files;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Creates the untrusted entries of an index. Each is a new name in a directory that this writer created, so nothing is
 * written through a link or over a file. Not thread-safe.
 */
final class TreeWriter {
    /** Creates a regular file with its final attributes, and throws if {@code path} exists. */
    interface FileCreator {
        void createFile(int entryIndex, ArchiveEntry entry, Path path) throws IOException;
    }

    private record OpenDirectory(Path path, ArchiveEntry entry) {}

    private final ArchiveIndex index;
    private final Path root;
    private final AttributePolicy attributes;
    private final Deque<OpenDirectory> directories = new ArrayDeque<>();

    TreeWriter(ArchiveIndex index, Path root, AttributePolicy attributes) {
        this.index = index;
        this.root = root;
        this.attributes = attributes;
    }

    /** Returns false if the file system rejects the link. */
    static boolean tryCreateHardLink(Path original, Path path) {
        try {
            Files.createLink(path, original);
            return true;
        } catch (IOException | UnsupportedOperationException _) {
            return false;
        }
    }

    void write(FileCreator files) throws IOException {
        EntryPathResolver paths = new EntryPathResolver(root);
        EntryLocator originals = new EntryLocator(index, root);
        for (int i = 0; i < index.getEntryCount(); i++) {
            ArchiveEntry entry = index.getEntry(i);
            finishDirectories(entry.depth());
            Path path = paths.resolveNext(entry);
            try {
                switch (entry.type()) {
                    case DIRECTORY ->
                        directories.push(new OpenDirectory(
                                Files.createDirectory(path, attributes.getInitialAttributes(entry)), entry));
                    case LINK ->
                        attributes.applyModificationTime(
                                Files.createSymbolicLink(
                                        path, entry.linkTarget().toPath()),
                                entry);
                    case HARD_LINK -> createHardLink(originals.locate(i - entry.originalDistance()), path, entry);
                    case FILE, EXECUTABLE -> files.createFile(i, entry, path);
                }
            } catch (FileAlreadyExistsException e) {
                throw new IOException(
                        "Two entries are both " + path
                                + " on this file system, as names that differ only in case can be",
                        e);
            }
        }
        finishDirectories(0);
    }

    /** Copies only where there are no hard links at all, so that a small archive cannot fill a disk with copies. */
    private void createHardLink(Path original, Path path, ArchiveEntry entry) throws IOException {
        if (tryCreateHardLink(original, path)) {
            return;
        }
        if (FileStat.of(original).linkCount() > 1) {
            Files.createLink(path, original);
        } else {
            attributes.applyModificationTime(Files.copy(original, path), entry);
        }
    }

    private void finishDirectories(int depth) throws IOException {
        while (directories.size() > depth) {
            OpenDirectory finished = directories.pop();
            attributes.applyModificationTime(finished.path(), finished.entry());
            attributes.finishDirectory(finished.path(), finished.entry().mode());
        }
    }
}
