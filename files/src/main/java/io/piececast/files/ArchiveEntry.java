package io.piececast.files;

import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * One entry of an {@link ArchiveIndex}. It is encoded as its type (8 bits), its depth and its mode (16 bits each) and its
 * name. A file adds its {@link FileExtents}, a symbolic link its {@link RelativePath}, and a hard link its
 * {@code originalDistance} (32 bits).
 *
 * @param depth 0 for the first entry, which is the root, and for no other
 * @param name encoded by {@link FileNameCodec}
 * @param mode the source's permission bits, within {@link #MODE_MASK}
 * @param modifiedNanos the modification time since the epoch, which the index stores apart from the entry
 * @param extents {@link FileExtents#EMPTY} unless the entry has content
 * @param linkTarget {@link RelativePath#NONE} unless the entry is a symbolic link
 * @param originalDistance for a hard link, how many entries before it the same file occurs first; otherwise 0
 */
record ArchiveEntry(
        EntryType type,
        int depth,
        String name,
        int mode,
        long modifiedNanos,
        FileExtents extents,
        RelativePath linkTarget,
        int originalDistance) {
    /** A type's code in the archive is its ordinal. */
    enum EntryType {
        DIRECTORY,
        FILE,
        EXECUTABLE,
        LINK,
        HARD_LINK;

        boolean hasContent() {
            return this == FILE || this == EXECUTABLE;
        }
    }

    /** Leaves 512 of Linux's 4,096 bytes for the directory that contains a copy. */
    static final int MAX_PATH_BYTES = 3584;

    /** The setuid, setgid and sticky bits are never sent or applied. */
    static final int MODE_MASK = 0777;

    /** The offset of the name's length in an encoded entry. */
    static final int NAME_OFFSET = 5;

    private static final List<EntryType> TYPES = List.of(EntryType.values());

    /** Reads from the position of {@code in}, which the result may share bytes with. */
    static ArchiveEntry read(ByteBuffer in, long modifiedNanos) throws IOException {
        int code = Byte.toUnsignedInt(in.get());
        if (code >= TYPES.size()) {
            throw malformed("entry type " + code + " is outside [0, " + TYPES.size() + ")");
        }
        EntryType type = TYPES.get(code);
        int depth = in.getChar();
        int mode = in.getChar() & MODE_MASK;
        return new ArchiveEntry(
                type,
                depth,
                FileNameCodec.read(in),
                mode,
                modifiedNanos,
                type.hasContent() ? FileExtents.read(in) : FileExtents.EMPTY,
                type == EntryType.LINK ? RelativePath.read(in) : RelativePath.NONE,
                type == EntryType.HARD_LINK ? in.getInt() : 0);
    }

    static IOException malformed(String reason) {
        return new IOException("Malformed file archive: " + reason);
    }

    ArchiveEntry withAttributesOf(ArchiveEntry other) {
        return new ArchiveEntry(
                type, depth, name, other.mode, other.modifiedNanos, extents, linkTarget, originalDistance);
    }

    ArchiveEntry withExtents(FileExtents newExtents) {
        return new ArchiveEntry(type, depth, name, mode, modifiedNanos, newExtents, linkTarget, originalDistance);
    }

    ArchiveEntry toHardLink(int distance) {
        return new ArchiveEntry(
                EntryType.HARD_LINK, depth, name, mode, modifiedNanos, FileExtents.EMPTY, linkTarget, distance);
    }

    void write(DataOutput out) throws IOException {
        out.writeByte(TYPES.indexOf(type));
        out.writeShort(depth);
        out.writeShort(mode);
        FileNameCodec.write(name, out);
        switch (type) {
            case FILE, EXECUTABLE -> extents.write(out);
            case LINK -> linkTarget.write(out);
            case HARD_LINK -> out.writeInt(originalDistance);
            case DIRECTORY -> {}
        }
    }
}
