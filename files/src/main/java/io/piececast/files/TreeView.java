package io.piececast.files;

import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastException;
import io.piececast.spi.StreamView;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An archive whose metadata is on the heap, and whose content is read from a tree on disk. Thread-safe. */
final class TreeView implements StreamView {
    private volatile @Nullable ArchiveIndex index;
    private volatile @Nullable Path root;
    private volatile long length;

    static TreeView createComplete(ArchiveIndex index, Path root) {
        TreeView view = new TreeView();
        view.start(index, root);
        view.setLength(index.getArchiveLength());
        return view;
    }

    /** Returns the archive of what is readable at {@code root}, named {@code rootName}. It follows no link. */
    static Optional<TreeView> scanLeniently(Path root, Path rootName) {
        try {
            IndexBuilder builder = new IndexBuilder();
            TreeWalker.walkLeniently(root, rootName, builder);
            return builder.getEntryCount() == 0 ? Optional.empty() : Optional.of(createComplete(builder.build(), root));
        } catch (IOException | BroadcastException e) {
            System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot scan " + root, e);
            return Optional.empty();
        }
    }

    /** Makes the metadata readable. */
    void start(ArchiveIndex newIndex, Path newRoot) {
        index = newIndex;
        root = newRoot;
        length = newIndex.getMetadataLength();
    }

    /** Only the thread that writes the tree may call this. */
    void setLength(long newLength) {
        length = newLength;
    }

    void setRoot(Path newRoot) {
        root = newRoot;
    }

    Path getRoot() {
        return requireNonNull(root);
    }

    ArchiveIndex getIndex() {
        return requireNonNull(index);
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public void read(long offset, ByteBuffer target) throws IOException {
        if (offset < 0 || offset > length - target.remaining()) {
            throw new EOFException(target.remaining() + " bytes at offset " + offset + " exceed length " + length);
        }
        if (!target.hasRemaining()) {
            return;
        }
        ArchiveIndex entries = getIndex();
        EntryLocator locator = new EntryLocator(entries, getRoot());
        long position = offset;
        if (position < entries.getMetadataLength()) {
            position += entries.copyMetadata((int) position, target);
        }
        while (target.hasRemaining()) {
            int entryIndex = entries.findEntry(position);
            position += readContent(
                    locator.locate(entryIndex),
                    entries.getEntry(entryIndex).extents(),
                    position - entries.getContentStart(entryIndex),
                    target);
        }
    }

    /** Reads until the file's content or {@code target} ends, and returns the byte count. */
    private static long readContent(Path file, FileExtents extents, long contentOffset, ByteBuffer target)
            throws IOException {
        // Opening a pipe would block.
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException(file + " is no longer a regular file");
        }
        long position = contentOffset;
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)) {
            while (target.hasRemaining() && position < extents.getContentLength()) {
                ByteBuffer range =
                        target.slice(target.position(), extents.countContiguousBytes(position, target.remaining()));
                int count = channel.read(range, extents.toFileOffset(position));
                if (count < 0) {
                    throw new EOFException(file + " is shorter than " + extents.getSize() + " bytes");
                }
                target.position(target.position() + count);
                position += count;
            }
        }
        return position - contentOffset;
    }
}
