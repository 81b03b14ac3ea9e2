package io.piececast.files;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/** Extracts one archive stream, and makes each byte readable in a view once it is on disk. Not thread-safe. */
final class ArchiveExtractor {
    private final InputStream in;
    private final TreeView view;
    private final ArchiveIndex index;

    /** Reads the metadata from {@code in}, which is <b>borrowed</b>, and writes nothing yet. */
    ArchiveExtractor(InputStream in, TreeView view) throws IOException {
        this.in = in;
        this.view = view;
        this.index = ArchiveIndex.read(in);
    }

    ArchiveIndex getIndex() {
        return index;
    }

    /**
     * Creates the tree in {@code directory}, under its own name. If this throws, the caller cleans up.
     *
     * @param bases the copies whose files may be hard-linked, best first
     * @return the length of the content that the tree shares with {@code bases}
     */
    long extractInto(
            Path directory,
            AttributePolicy attributes,
            List<FileLinker.BaseTree> bases,
            ContentWriter.ProgressListener listener)
            throws IOException {
        Path root = directory.resolve(index.getRootName());
        view.start(index, root);
        FileLinker linker = new FileLinker(index, directory, attributes, bases);
        ContentWriter content = new ContentWriter(in, index, directory, attributes, linker, (entryIndex, offset) -> {
            view.setLength(offset);
            listener.onWritten(entryIndex, offset);
        });
        new TreeWriter(index, root, attributes).write(content);
        linker.checkSharedFilesUnmodified(root);
        return content.getLinkedBytes();
    }
}
