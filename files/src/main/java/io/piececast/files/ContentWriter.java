package io.piececast.files;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Set;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * Creates the regular files of a tree from an archive's content. It keeps a file of an earlier copy in place of writing
 * one, if every byte of that equals the stream. Not thread-safe.
 */
final class ContentWriter implements TreeWriter.FileCreator {
    /** Called whenever more of the archive can be read back from the tree. */
    interface ProgressListener {
        void onWritten(int entryIndex, long archiveOffset) throws IOException;
    }

    private static final int BUFFER_BYTES = 256 << 10;
    private static final Set<StandardOpenOption> NEW_FILE =
            Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);

    private final InputStream in;
    private final ArchiveIndex index;
    private final Path directory;
    private final AttributePolicy attributes;
    private final FileLinker linker;
    private final ProgressListener listener;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private final byte[] oldBytes = new byte[BUFFER_BYTES];
    private long linkedBytes;

    /** @param directory the parent of the tree's root, which takes temporary files */
    ContentWriter(
            InputStream in,
            ArchiveIndex index,
            Path directory,
            AttributePolicy attributes,
            FileLinker linker,
            ProgressListener listener) {
        this.in = in;
        this.index = index;
        this.directory = directory;
        this.attributes = attributes;
        this.linker = linker;
        this.listener = listener;
    }

    /** Returns how much content is in files that an earlier copy has too. */
    long getLinkedBytes() {
        return linkedBytes;
    }

    @Override
    public void createFile(int entryIndex, ArchiveEntry entry, Path path) throws IOException {
        FileTransfer transfer = new FileTransfer(entryIndex, entry, path);
        FileLinker.LinkedFile linked = linker.tryLink(entryIndex, entry, path);
        if (linked == null) {
            try (FileChannel file = FileChannel.open(path, NEW_FILE, attributes.getInitialAttributes(entry))) {
                transfer.writeRemainder(file);
            }
        } else if (transfer.compareOrReplace(linked.stat().size())) {
            if (!linked.isExtendable()) {
                linker.recordShared(entryIndex, linked);
                linkedBytes += entry.extents().getContentLength();
                return;
            }
            AttributePolicy.setMode(path, linked.finalMode() | AttributePolicy.OWNER_WRITE);
            try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
                transfer.writeRemainder(file);
            }
            AttributePolicy.setMode(path, linked.finalMode());
        }
        attributes.applyModificationTime(path, entry);
    }

    /** The transfer of one file's content. */
    private final class FileTransfer {
        private final int entryIndex;
        private final ArchiveEntry entry;
        private final FileExtents extents;
        private final Path path;

        /** The length of the content that is in the file at {@link #path}. */
        private long position;

        FileTransfer(int entryIndex, ArchiveEntry entry, Path path) {
            this.entryIndex = entryIndex;
            this.entry = entry;
            this.extents = entry.extents();
            this.path = path;
        }

        void writeRemainder(FileChannel file) throws IOException {
            while (position < extents.getContentLength()) {
                writeBuffer(file, readStream(extents.getContentLength()));
            }
            if (extents.endsInHole()) {
                // A channel cannot extend a file without writing to it.
                writeFully(file, ByteBuffer.allocate(1), extents.getSize());
                file.truncate(extents.getSize());
            }
            if ((entry.mode() & AttributePolicy.OWNER_READ) == 0) {
                // It cannot be opened again to sync it.
                file.force(true);
            }
        }

        /** Returns true if the linked file equals the stream up to its end. Otherwise writes a whole new file. */
        boolean compareOrReplace(long linkedSize) throws IOException {
            long end = extents.countContentBefore(linkedSize);
            CRC32C checksum = new CRC32C();
            try (FileChannel old = FileChannel.open(path)) {
                while (position < end) {
                    int count = readStream(end);
                    if (!readOld(old, position, count) || !Arrays.equals(buffer, 0, count, oldBytes, 0, count)) {
                        replace(old, checksum.getValue(), count);
                        return false;
                    }
                    checksum.update(buffer, 0, count);
                    advance(count);
                }
            }
            return true;
        }

        /** Copies the equal prefix before the rename, so that it stays readable at {@link #path} throughout. */
        private void replace(FileChannel old, long prefixChecksum, int bufferedCount) throws IOException {
            Path temporary = directory.resolve(UUID.randomUUID().toString());
            try (FileChannel file = FileChannel.open(temporary, NEW_FILE, attributes.getInitialAttributes(entry))) {
                CRC32C checksum = new CRC32C();
                for (long copied = 0; copied < position; ) {
                    int count = extents.countContiguousBytes(copied, Math.min(BUFFER_BYTES, position - copied));
                    if (!readOld(old, copied, count)) {
                        throw FileLinker.createModifiedException(path);
                    }
                    checksum.update(oldBytes, 0, count);
                    writeFully(file, ByteBuffer.wrap(oldBytes, 0, count), extents.toFileOffset(copied));
                    copied += count;
                }
                if (checksum.getValue() != prefixChecksum) {
                    throw FileLinker.createModifiedException(path);
                }
                Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
                writeBuffer(file, bufferedCount);
                writeRemainder(file);
            }
        }

        /** Reads bytes that are adjacent in the file into {@link #buffer}, and returns their count. */
        private int readStream(long end) throws IOException {
            int count =
                    in.read(buffer, 0, extents.countContiguousBytes(position, Math.min(BUFFER_BYTES, end - position)));
            if (count < 0) {
                throw new EOFException("The content of " + path.getFileName() + " ends "
                        + (extents.getContentLength() - position) + " bytes early");
            }
            return count;
        }

        /** Reads into {@link #oldBytes}, and returns false if the file is too short. */
        private boolean readOld(FileChannel old, long contentOffset, int count) throws IOException {
            long fileOffset = extents.toFileOffset(contentOffset);
            for (ByteBuffer target = ByteBuffer.wrap(oldBytes, 0, count); target.hasRemaining(); ) {
                if (old.read(target, fileOffset + target.position()) < 0) {
                    return false;
                }
            }
            return true;
        }

        private void writeBuffer(FileChannel file, int count) throws IOException {
            writeFully(file, ByteBuffer.wrap(buffer, 0, count), extents.toFileOffset(position));
            advance(count);
        }

        private void advance(int count) throws IOException {
            position += count;
            listener.onWritten(entryIndex, index.getContentStart(entryIndex) + position);
        }

        /** A failed write, as on a full disk, is a plain IOException that names no file. */
        private void writeFully(FileChannel file, ByteBuffer bytes, long fileOffset) throws IOException {
            try {
                while (bytes.hasRemaining()) {
                    file.write(bytes, fileOffset + bytes.position());
                }
            } catch (ClosedChannelException interrupted) {
                throw interrupted;
            } catch (IOException e) {
                throw (IOException) new FileSystemException(path.toString(), null, e.getMessage()).initCause(e);
            }
        }
    }
}
