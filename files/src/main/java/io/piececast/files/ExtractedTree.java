package io.piececast.files;

import static java.util.Objects.requireNonNull;

import io.piececast.spi.CorruptCopyException;
import io.piececast.spi.support.DirectoryFingerprint;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A read-only copy in a store's directory. The subdirectory {@code copy} holds it under its own name, beside its
 * {@link ArchiveIndex}, its {@link DiskUsage} and a {@link DirectoryFingerprint}. Thread-safe.
 */
final class ExtractedTree {
    /**
     * @param lineage the same for successive versions that share most of their content
     * @param length the length of the archive
     * @param linkedBytes the part of {@code length} that is in files of the previous version
     */
    record DiskUsage(UUID lineage, long length, long linkedBytes) {}

    static final String TREE_DIRECTORY = "copy";
    static final String INDEX_FILE = "piececast-index";
    static final String USAGE_FILE = "usage";

    private final Path root;
    private final DirectoryFingerprint fingerprint;

    /** @param root what {@link #root} returned for a copy */
    ExtractedTree(Path root) {
        this.root = root;
        this.fingerprint = new DirectoryFingerprint(getDirectory());
    }

    /**
     * Creates a copy in {@code directory}, which is empty. If this throws, the caller cleans up.
     *
     * @param view grows with the copy
     * @param previous the view of an earlier copy, whose unchanged files are shared
     */
    static ExtractedTree unpack(InputStream in, Path directory, TreeView view, Optional<TreeView> previous)
            throws IOException {
        ArchiveExtractor extractor = new ArchiveExtractor(in, view);
        long linkedBytes = extractor.extractInto(
                Files.createDirectory(directory.resolve(TREE_DIRECTORY)),
                AttributePolicy.READ_ONLY,
                previous.map(tree -> List.of(new FileLinker.BaseTree(tree, false)))
                        .orElse(List.of()),
                (_, _) -> {});
        ExtractedTree copy = new ExtractedTree(view.getRoot());
        try (OutputStream out = Files.newOutputStream(directory.resolve(INDEX_FILE))) {
            extractor.getIndex().write(out);
        }
        long length = extractor.getIndex().getArchiveLength();
        UUID lineage = previous.filter(_ -> linkedBytes > length / 2)
                .flatMap(ExtractedTree::findLineage)
                .orElseGet(UUID::randomUUID);
        Files.write(
                directory.resolve(USAGE_FILE),
                ByteBuffer.allocate(4 * Long.BYTES)
                        .putLong(lineage.getMostSignificantBits())
                        .putLong(lineage.getLeastSignificantBits())
                        .putLong(length)
                        .putLong(linkedBytes)
                        .array());
        return copy.finish();
    }

    static ExtractedTree open(Path directory) throws IOException {
        try (Stream<Path> children = Files.list(directory.resolve(TREE_DIRECTORY))) {
            return new ExtractedTree(children.findAny().orElseThrow(() -> new CorruptCopyException(directory)));
        }
    }

    /** Returns the file or directory that users get. */
    Path root() {
        return root;
    }

    ArchiveIndex readIndex() throws IOException {
        try (InputStream in = Files.newInputStream(getDirectory().resolve(INDEX_FILE))) {
            return ArchiveIndex.read(in);
        }
    }

    DiskUsage readUsage() throws IOException {
        ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(getDirectory().resolve(USAGE_FILE)));
        if (in.remaining() != 4 * Long.BYTES) {
            throw new CorruptCopyException(root);
        }
        return new DiskUsage(new UUID(in.getLong(), in.getLong()), in.getLong(), in.getLong());
    }

    DirectoryFingerprint fingerprint() {
        return fingerprint;
    }

    void verify() throws CorruptCopyException {
        if (!fingerprint.matches()) {
            throw new CorruptCopyException(root);
        }
    }

    /** Creates a second copy in the empty {@code directory} that shares the files of this one where it can. */
    ExtractedTree linkInto(Path directory) throws IOException {
        try {
            ArchiveIndex index = readIndex();
            Path newRoot =
                    Files.createDirectory(directory.resolve(TREE_DIRECTORY)).resolve(index.getRootName());
            EntryLocator originals = new EntryLocator(index, root);
            new TreeWriter(index, newRoot, AttributePolicy.READ_ONLY)
                    .write((entryIndex, _, path) -> linkOrCopy(originals.locate(entryIndex), path));
            linkOrCopy(getDirectory().resolve(INDEX_FILE), directory.resolve(INDEX_FILE));
            return new ExtractedTree(newRoot).finish();
        } catch (IOException e) {
            // Reports a missing file as corruption, from which a reader recovers at once.
            verify();
            throw e;
        }
    }

    private static Optional<UUID> findLineage(TreeView view) {
        try {
            return Optional.of(new ExtractedTree(view.getRoot()).readUsage().lineage());
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    private static void linkOrCopy(Path original, Path path) throws IOException {
        if (!TreeWriter.tryCreateHardLink(original, path)) {
            Files.copy(original, path);
        }
    }

    private ExtractedTree finish() throws IOException {
        AttributePolicy.READ_ONLY.finishDirectory(requireNonNull(root.getParent()), 0);
        fingerprint.write();
        return this;
    }

    private Path getDirectory() {
        return requireNonNull(requireNonNull(root.getParent()).getParent());
    }
}
