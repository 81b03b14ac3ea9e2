package io.piececast.files;

import io.piececast.BroadcastException;
import io.piececast.config.Units;
import io.piececast.spi.LocalCopyFinder;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The metadata of an archive, validated. It takes the encoded bytes and 16 more for each entry. Immutable.
 *
 * <p>An archive is this metadata, and then the content of each file in the order of the entries. The metadata is
 * {@code PCF}, a version byte, its own length and the entry count (32 bits each), each {@link ArchiveEntry} in pre-order,
 * and each entry's modification time (64 bits). New times thus change one range at the front of the stream.
 */
final class ArchiveIndex {
    static final int HEADER_BYTES = 12;

    /** The root's name must be in the head of the stream that a {@link LocalCopyFinder} gets. */
    static final int MAX_ROOT_NAME_BYTES =
            LocalCopyFinder.HEAD_LENGTH - HEADER_BYTES - ArchiveEntry.NAME_OFFSET - Short.BYTES;

    private static final int MAGIC = 'P' << 16 | 'C' << 8 | 'F';
    private static final int VERSION = 3;
    private static final int MAX_METADATA_BYTES = 1 << 30;
    private static final int MIN_ENTRY_BYTES = ArchiveEntry.NAME_OFFSET + Short.BYTES + Long.BYTES;
    private static final int TABLE_BYTES_PER_ENTRY = 16;

    private final byte[] metadata;
    private final int timesOffset;
    private final int[] entryOffsets;
    private final int[] parents;

    /** The offset in the archive at which each entry's content ends. */
    private final long[] contentEnds;

    /** Takes ownership of {@code metadata}, whose header is valid. */
    ArchiveIndex(byte[] metadata, int entryCount) throws IOException {
        this.metadata = metadata;
        this.timesOffset = metadata.length - entryCount * Long.BYTES;
        this.entryOffsets = new int[entryCount];
        this.parents = new int[entryCount];
        this.contentEnds = new long[entryCount];
        try {
            parseEntries(ByteBuffer.wrap(metadata, HEADER_BYTES, timesOffset - HEADER_BYTES));
        } catch (BufferUnderflowException _) {
            throw ArchiveEntry.malformed(entryCount + " entries exceed the metadata length " + metadata.length);
        }
    }

    /** Reads the metadata, and leaves the content unread. */
    static ArchiveIndex read(InputStream stream) throws IOException {
        DataInputStream in = new DataInputStream(stream);
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        in.readFully(header.array());
        checkVersion(header.getInt());
        int length = header.getInt();
        int entryCount = header.getInt();
        long maxEntryCount = ((long) length - HEADER_BYTES) / MIN_ENTRY_BYTES;
        if (entryCount < 1 || entryCount > maxEntryCount) {
            throw ArchiveEntry.malformed("entry count " + entryCount + " is outside [1, " + maxEntryCount + "]");
        }
        checkHeapUse(length, entryCount);
        byte[] metadata = Arrays.copyOf(header.array(), length);
        in.readFully(metadata, HEADER_BYTES, length - HEADER_BYTES);
        return new ArchiveIndex(metadata, entryCount);
    }

    /** Returns the root's name from the first bytes of an archive, as a relative path of one name. */
    static Path readRootName(byte[] head) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(head);
        try {
            checkVersion(in.getInt());
            return FileNameCodec.decode(FileNameCodec.read(in.position(HEADER_BYTES + ArchiveEntry.NAME_OFFSET)));
        } catch (BufferUnderflowException | IllegalArgumentException _) {
            throw ArchiveEntry.malformed("the root's name is not in the first " + head.length + " bytes");
        }
    }

    static void writeHeader(ByteBuffer metadata, int entryCount) {
        metadata.putInt(MAGIC << 8 | VERSION).putInt(metadata.capacity()).putInt(entryCount);
    }

    /** @throws BroadcastException if such an index exceeds 1 GiB or a quarter of the heap */
    static void checkHeapUse(long metadataBytes, long entryCount) {
        long limit = Math.min(MAX_METADATA_BYTES, Runtime.getRuntime().maxMemory() / 4);
        if (metadataBytes + entryCount * TABLE_BYTES_PER_ENTRY > limit) {
            throw new BroadcastException("The list of " + entryCount + " or more files exceeds "
                    + Units.formatSize(limit) + " of heap. "
                    + (limit < MAX_METADATA_BYTES ? "Raise -Xmx, or send" : "Send") + " fewer files at once.");
        }
    }

    Path getRootName() throws IOException {
        return readRootName(metadata);
    }

    int getEntryCount() {
        return parents.length;
    }

    ArchiveEntry getEntry(int entryIndex) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(metadata).position(entryOffsets[entryIndex]);
        return ArchiveEntry.read(in, in.getLong(timesOffset + entryIndex * Long.BYTES));
    }

    /** Returns -1 for the root. */
    int getParent(int entryIndex) {
        return parents[entryIndex];
    }

    int getMetadataLength() {
        return metadata.length;
    }

    /** Returns the length of the whole archive. */
    long getArchiveLength() {
        return contentEnds[contentEnds.length - 1];
    }

    /** Returns the offset in the archive of an entry's content. */
    long getContentStart(int entryIndex) {
        return entryIndex == 0 ? metadata.length : contentEnds[entryIndex - 1];
    }

    /** Returns the index of the entry whose content has the archive's byte at {@code offset}. */
    int findEntry(long offset) {
        int low = 0;
        for (int high = contentEnds.length - 1; low < high; ) {
            int middle = (low + high) >>> 1;
            if (contentEnds[middle] > offset) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** Copies metadata from {@code offset} until that or {@code target} ends, and returns the byte count. */
    int copyMetadata(int offset, ByteBuffer target) {
        int count = Math.min(metadata.length - offset, target.remaining());
        target.put(metadata, offset, count);
        return count;
    }

    void write(OutputStream out) throws IOException {
        out.write(metadata);
    }

    private static void checkVersion(int header) throws IOException {
        if (header >>> 8 != MAGIC) {
            throw new IOException(
                    "Not a file archive: expected magic 0x%06X, got 0x%06X".formatted(MAGIC, header >>> 8));
        }
        if ((header & 0xFF) != VERSION) {
            throw new IOException("These files have format " + (header & 0xFF) + ", and this Piececast reads format "
                    + VERSION + ". Use the origin's version of Piececast here");
        }
    }

    private void parseEntries(ByteBuffer in) throws IOException {
        // The index and the path length of the open directory at each depth. A name has at least a separator.
        int[] ancestors = new int[ArchiveEntry.MAX_PATH_BYTES + 1];
        int[] pathLengths = new int[ancestors.length];
        int maxDepth = 0;
        for (int i = 0; i < parents.length; i++) {
            entryOffsets[i] = in.position();
            ArchiveEntry entry = ArchiveEntry.read(in, 0);
            int depth = entry.depth();
            if (depth > maxDepth || (depth == 0 && i > 0)) {
                throw ArchiveEntry.malformed("an entry at depth " + depth + " has no parent directory");
            }
            int pathLength = entry.name().length() + (depth == 0 ? 0 : pathLengths[depth - 1] + 1);
            int maxPathLength = depth == 0 ? MAX_ROOT_NAME_BYTES : ArchiveEntry.MAX_PATH_BYTES;
            if (pathLength > maxPathLength) {
                throw ArchiveEntry.malformed("path length " + pathLength + " exceeds " + maxPathLength + " bytes");
            }
            validateEntry(i, entry);
            parents[i] = depth == 0 ? -1 : ancestors[depth - 1];
            ancestors[depth] = i;
            pathLengths[depth] = pathLength;
            maxDepth = entry.type() == ArchiveEntry.EntryType.DIRECTORY ? depth + 1 : depth;
            contentEnds[i] = getContentStart(i) + entry.extents().getContentLength();
            if (contentEnds[i] > FileExtents.MAX_BYTES) {
                throw ArchiveEntry.malformed("its length exceeds " + FileExtents.MAX_BYTES + " bytes");
            }
        }
        if (in.hasRemaining()) {
            throw ArchiveEntry.malformed(in.remaining() + " bytes follow the last entry");
        }
    }

    private void validateEntry(int entryIndex, ArchiveEntry entry) throws IOException {
        entry.extents().validate();
        if (entry.type() == ArchiveEntry.EntryType.LINK && entry.linkTarget().parentCount() >= entry.depth()) {
            throw ArchiveEntry.malformed("a link at depth " + entry.depth() + " with parentCount "
                    + entry.linkTarget().parentCount() + " points outside the tree");
        }
        int distance = entry.originalDistance();
        if (entry.type() == ArchiveEntry.EntryType.HARD_LINK
                && (distance < 1
                        || distance > entryIndex
                        || !getEntry(entryIndex - distance).type().hasContent())) {
            throw ArchiveEntry.malformed(
                    "the hard link at index " + entryIndex + " has no file at distance " + distance);
        }
    }
}
