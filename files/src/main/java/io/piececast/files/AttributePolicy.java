package io.piececast.files;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The permissions and the modification times of extracted entries. */
enum AttributePolicy {
    /**
     * Readable by the owner, and writable by nobody. The time is that of the extraction, so that versions can share a
     * file whose source was only touched, and so that cleaners of temporary files see a new file.
     */
    READ_ONLY,
    /** The source's time, and the source's mode masked by the umask. */
    AS_SOURCE;

    static final boolean POSIX =
            FileSystems.getDefault().supportedFileAttributeViews().contains("posix");
    static final int OWNER_READ = 0400;
    static final int OWNER_WRITE = 0200;
    private static final int OWNER_ALL = 0700;
    private static final int OWNER_READ_EXECUTE = 0500;

    static FileAttribute<?>[] toAttributes(int mode) {
        return POSIX
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(toPermissions(mode))}
                : new FileAttribute<?>[0];
    }

    static void setMode(Path path, int mode) throws IOException {
        if (POSIX) {
            Files.setPosixFilePermissions(path, toPermissions(mode));
        }
    }

    /** Returns the mode of a regular file, before the umask applies. */
    int getFileMode(ArchiveEntry entry) {
        return this == AS_SOURCE
                ? entry.mode()
                : entry.type() == ArchiveEntry.EntryType.FILE ? OWNER_READ : OWNER_READ_EXECUTE;
    }

    /** Returns the attributes to create an entry with, so that it is at no time more accessible than its source. */
    FileAttribute<?>[] getInitialAttributes(ArchiveEntry entry) {
        return toAttributes(getFileMode(entry) | (entry.type().hasContent() ? 0 : OWNER_ALL));
    }

    boolean acceptsModificationTime(FileStat stat, ArchiveEntry entry) {
        return this == READ_ONLY || stat.modifiedNanos() == entry.modifiedNanos();
    }

    void applyModificationTime(Path path, ArchiveEntry entry) throws IOException {
        if (this == READ_ONLY) {
            return;
        }
        FileTime modified = FileTime.from(entry.modifiedNanos(), TimeUnit.NANOSECONDS);
        // NOFOLLOW_LINKS and an omitted access time each cost one more system call.
        BasicFileAttributeView view = entry.type() == ArchiveEntry.EntryType.LINK
                ? Files.getFileAttributeView(path, BasicFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
                : Files.getFileAttributeView(path, BasicFileAttributeView.class);
        try {
            view.setTimes(modified, FileTime.fromMillis(System.currentTimeMillis()), null);
        } catch (AccessDeniedException e) {
            // The view opens the file, which its mode may forbid. File does not, but has only milliseconds.
            if (!path.toFile().setLastModified(Math.max(0, modified.toMillis()))) {
                throw e;
            }
        }
    }

    /** Sets the final permissions of a directory, which had to be writable while its entries were created. */
    void finishDirectory(Path directory, int sourceMode) throws IOException {
        if (this == READ_ONLY) {
            setMode(directory, OWNER_READ_EXECUTE);
        } else if (POSIX && (sourceMode & OWNER_WRITE) == 0) {
            Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(directory);
            permissions.remove(PosixFilePermission.OWNER_WRITE);
            Files.setPosixFilePermissions(directory, permissions);
        }
    }

    /** The constants are declared in the order of the mode's bits, from the highest. */
    private static Set<PosixFilePermission> toPermissions(int mode) {
        Set<PosixFilePermission> permissions = EnumSet.noneOf(PosixFilePermission.class);
        int bit = OWNER_READ;
        for (PosixFilePermission permission : PosixFilePermission.values()) {
            if ((mode & bit) != 0) {
                permissions.add(permission);
            }
            bit >>= 1;
        }
        return permissions;
    }
}
