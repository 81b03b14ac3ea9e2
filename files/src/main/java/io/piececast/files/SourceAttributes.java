package io.piececast.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Restores the source's modes and modification times when a read-only {@link ExtractedTree} is broadcast again. */
final class SourceAttributes {
    private SourceAttributes() {}

    /** Returns a visitor that passes on entries with their source's attributes if {@code root} is a copy, and else as they are. */
    static TreeWalker.EntryVisitor restore(Path root, TreeWalker.EntryVisitor visitor) throws IOException {
        Path parent = root.getParent();
        if (parent == null || !parent.endsWith(ExtractedTree.TREE_DIRECTORY)) {
            return visitor;
        }
        Path indexFile = parent.resolveSibling(ExtractedTree.INDEX_FILE);
        // Another user must not be able to widen modes by planting an index.
        if (!Files.isRegularFile(indexFile) || !Files.getOwner(indexFile).equals(Files.getOwner(root))) {
            return visitor;
        }
        ArchiveIndex index = new ExtractedTree(root.toAbsolutePath()).readIndex();
        Map<Path, Integer> entryIndexes = new HashMap<>();
        EntryPathResolver paths = new EntryPathResolver(root.toRealPath());
        for (int i = 0; i < index.getEntryCount(); i++) {
            entryIndexes.put(paths.resolveNext(index.getEntry(i)), i);
        }
        return (entry, file, stat) -> {
            Integer entryIndex = entryIndexes.get(file);
            visitor.visit(entryIndex == null ? entry : entry.withAttributesOf(index.getEntry(entryIndex)), file, stat);
        };
    }
}
