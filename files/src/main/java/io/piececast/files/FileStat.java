package io.piececast.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of a path, without following a link.
 *
 * @param type null for a socket, a pipe or a device
 * @param mode the permission bits; 0666 or 0777 on a file system without modes
 * @param changed as {@code inodeChanged}, but the modification time for a file of mode 0400 or 0500, as in a copy
 * @param inodeChanged the time of the last change, which on Unix no program can set back
 * @param id zeros on a file system without inodes
 * @param ownerId the user's number, or 0 if there is none
 */
record FileStat(
        ArchiveEntry.@Nullable EntryType type,
        int mode,
        long size,
        long modifiedNanos,
        Instant changed,
        Instant inodeChanged,
        FileId id,
        int linkCount,
        int ownerId) {
    record FileId(long device, long inode) {}

    private static final int TYPE_MASK = 0xF000;
    private static final int REGULAR = 0x8000;
    private static final int DIRECTORY = 0x4000;
    private static final int SYMBOLIC_LINK = 0xA000;
    private static final int OWNER_READ = 0x100;
    private static final int OWNER_EXECUTE = 0x40;

    /** Timestamps advance with the kernel's tick, or by up to 2 s on a file system that stores no fraction. */
    private static final Duration FINE_RESOLUTION = Duration.ofMillis(20);

    private static final Duration COARSE_RESOLUTION = Duration.ofSeconds(2);

    static FileStat of(Path path) throws IOException {
        if (!path.getFileSystem().supportedFileAttributeViews().contains("unix")) {
            BasicFileAttributes basic =
                    Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            int type = basic.isSymbolicLink()
                    ? SYMBOLIC_LINK
                    : basic.isDirectory() ? DIRECTORY : basic.isOther() ? 0 : REGULAR;
            return createPortable(getEntryType(type), basic.size(), basic.lastModifiedTime());
        }
        Map<String, Object> unix = Files.readAttributes(
                path, "unix:mode,size,lastModifiedTime,ctime,dev,ino,nlink,uid", LinkOption.NOFOLLOW_LINKS);
        int mode = (Integer) requireNonNull(unix.get("mode"));
        // A feed adds hard links to the files of a copy, which updates ctime without changing the content.
        boolean isCopy = (mode & ~OWNER_EXECUTE) == (REGULAR | OWNER_READ);
        FileTime modified = (FileTime) requireNonNull(unix.get("lastModifiedTime"));
        FileTime inodeChanged = (FileTime) requireNonNull(unix.get("ctime"));
        return new FileStat(
                getEntryType(mode),
                mode & ArchiveEntry.MODE_MASK,
                (Long) requireNonNull(unix.get("size")),
                modified.to(TimeUnit.NANOSECONDS),
                (isCopy ? modified : inodeChanged).toInstant(),
                inodeChanged.toInstant(),
                new FileId((Long) requireNonNull(unix.get("dev")), (Long) requireNonNull(unix.get("ino"))),
                (Integer) requireNonNull(unix.get("nlink")),
                (Integer) requireNonNull(unix.get("uid")));
    }

    /** Returns the attributes of an entry that has no mode and no inode. */
    static FileStat createPortable(ArchiveEntry.@Nullable EntryType type, long size, FileTime modified) {
        return new FileStat(
                type,
                type == ArchiveEntry.EntryType.FILE ? 0666 : 0777,
                size,
                modified.to(TimeUnit.NANOSECONDS),
                modified.toInstant(),
                modified.toInstant(),
                new FileId(0, 0),
                1,
                0);
    }

    boolean isRegularFile() {
        return type != null && type.hasContent();
    }

    /** Waits until a further change would get a later timestamp than {@code changed}. */
    void awaitNextTimestamp() throws InterruptedIOException {
        long resolutionMillis = (changed.equals(changed.truncatedTo(ChronoUnit.SECONDS))
                        ? COARSE_RESOLUTION
                        : FINE_RESOLUTION)
                .toMillis();
        long ageMillis = System.currentTimeMillis() - changed.toEpochMilli();
        try {
            if (Math.abs(ageMillis) < resolutionMillis) {
                Thread.sleep(resolutionMillis - ageMillis);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted");
        }
    }

    private static ArchiveEntry.@Nullable EntryType getEntryType(int mode) {
        return switch (mode & TYPE_MASK) {
            case REGULAR ->
                (mode & OWNER_EXECUTE) == 0 ? ArchiveEntry.EntryType.FILE : ArchiveEntry.EntryType.EXECUTABLE;
            case DIRECTORY -> ArchiveEntry.EntryType.DIRECTORY;
            case SYMBOLIC_LINK -> ArchiveEntry.EntryType.LINK;
            default -> null;
        };
    }
}
