package io.piececast.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Finds the path of any entry in a tree that other programs may have modified. Not thread-safe. */
final class EntryLocator {
    private final ArchiveIndex index;
    private final Path root;
    private final Map<Integer, Path> checkedDirectories = new HashMap<>();

    EntryLocator(ArchiveIndex index, Path root) {
        this.index = index;
        this.root = root;
    }

    /** @throws NotDirectoryException if an ancestor is missing, or was replaced by a link that may leave the tree */
    Path locate(int entryIndex) throws IOException {
        Deque<Integer> unchecked = new ArrayDeque<>();
        for (int ancestor = index.getParent(entryIndex);
                ancestor >= 0 && !checkedDirectories.containsKey(ancestor);
                ancestor = index.getParent(ancestor)) {
            unchecked.push(ancestor);
        }
        for (int ancestor : unchecked) {
            Path directory = resolveInParent(ancestor);
            if (!Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)) {
                throw new NotDirectoryException(directory.toString());
            }
            checkedDirectories.put(ancestor, directory);
        }
        return resolveInParent(entryIndex);
    }

    private Path resolveInParent(int entryIndex) throws IOException {
        Path parent = checkedDirectories.get(index.getParent(entryIndex));
        return parent == null
                ? root
                : FileNameCodec.resolve(parent, index.getEntry(entryIndex).name());
    }
}
