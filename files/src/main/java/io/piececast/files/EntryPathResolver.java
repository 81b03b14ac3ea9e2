package io.piececast.files;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Maps the entries of a valid index, in order, to their paths under a root. Does no I/O. Not thread-safe. */
final class EntryPathResolver {
    private final List<Path> ancestors = new ArrayList<>();
    private final Path root;

    EntryPathResolver(Path root) {
        this.root = root;
    }

    Path resolveNext(ArchiveEntry entry) throws IOException {
        return relocate(
                entry,
                entry.depth() == 0 ? root : FileNameCodec.resolve(ancestors.get(entry.depth() - 1), entry.name()));
    }

    /** Records that the current entry is at {@code path}, as the target of a followed link is, and returns that. */
    Path relocate(ArchiveEntry entry, Path path) {
        ancestors.subList(entry.depth(), ancestors.size()).clear();
        ancestors.add(path);
        return path;
    }
}
