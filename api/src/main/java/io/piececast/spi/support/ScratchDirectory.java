package io.piececast.spi.support;

import static io.piececast.spi.support.DirectoryListings.getFileName;

import io.piececast.spi.HostFolder;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Creates temporary files and directories in a directory that only its user can enter, and that exists only while there
 * are any. It is deleted at exit, after the application's shutdown hooks have ended. A file lock shows other processes
 * that its owner is alive, so {@link #sweep} can delete it after a kill. Safe to use from any thread.
 */
public final class ScratchDirectory {
    private static final System.Logger LOG = System.getLogger("io.piececast");
    private static final String PREFIX = "piececast-store-";
    private static final String FILE_SUFFIX = ".blocks";
    private static final String DIRECTORY_PREFIX = "scratch-";
    private static final String LOCK_FILE_NAME = "lock";

    /** How long an owner may take from creating its lock file to locking it. */
    private static final long LOCK_TIMEOUT_MILLIS = 60_000;

    private record LockedDirectory(Path path, RandomAccessFile lock) {}

    private static final class ThisProcess {
        /** The start time distinguishes this process from an earlier one with its id. */
        static final String NAME_PREFIX = PREFIX + ProcessHandle.current().pid() + "-"
                + ProcessHandle.current()
                        .info()
                        .startInstant()
                        .orElse(Instant.EPOCH)
                        .toEpochMilli() + "-";
    }

    private final Path root;
    private final Runnable exitAction;
    private final Set<Path> entries = new HashSet<>();

    /** New entries go into the last. The others have lost their lock file, but their entries may be in use. */
    private final List<LockedDirectory> directories = new ArrayList<>();

    private boolean exited;

    /**
     * Does no I/O.
     *
     * @param root the parent of the directory; it is created if necessary
     * @param beforeExit runs at exit if there are entries, before they are deleted
     */
    public ScratchDirectory(Path root, Runnable beforeExit) {
        this.root = root;
        this.exitAction = () -> {
            beforeExit.run();
            synchronized (this) {
                exited = true;
                closeDirectories();
            }
        };
    }

    /** Deletes the directories under {@code root} whose owners have died. Only logs a failure. */
    public static void sweep(Path root) {
        for (Path directory : DirectoryListings.listOwn(root, PREFIX)) {
            if (isAbandoned(directory, directory.resolve(LOCK_FILE_NAME))) {
                deleteDirectory(directory);
            }
        }
    }

    /** Returns the lock file that covers an entry. Never open it: that would drop this process's lock. */
    public static Path getLockFile(Path entry) {
        return entry.resolveSibling(LOCK_FILE_NAME);
    }

    /** Returns whether this is a lock file, or a hard link to one whose name starts with a {@link #getProcessPrefix}. */
    static boolean isLockFile(Path file) {
        Path parent = file.getParent();
        boolean hasLockName = getFileName(file).startsWith(PREFIX)
                || (getFileName(file).equals(LOCK_FILE_NAME)
                        && parent != null
                        && getFileName(parent).startsWith(PREFIX));
        return hasLockName && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS);
    }

    /** Returns the start of this process's directory names, which is the same under every class loader. */
    public static String getProcessPrefix() {
        return ThisProcess.NAME_PREFIX;
    }

    /**
     * Returns whether the owner of a lock file has died.
     *
     * @param entry has a name that starts with the owner's {@link #getProcessPrefix}. Closing any descriptor of a file
     *     drops this process's locks on it, so its own are never opened.
     * @param lock the lock file, or a hard link to it
     */
    public static synchronized boolean isAbandoned(Path entry, Path lock) {
        if (getFileName(entry).startsWith(getProcessPrefix())) {
            return false;
        }
        try {
            BasicFileAttributes attributes =
                    Files.readAttributes(lock, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            long ageMillis =
                    System.currentTimeMillis() - attributes.lastModifiedTime().toMillis();
            if (!attributes.isRegularFile() || (attributes.size() == 0 && ageMillis < LOCK_TIMEOUT_MILLIS)) {
                return false;
            }
            try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)) {
                return channel.tryLock(0, Long.MAX_VALUE, true) != null;
            }
        } catch (IOException | OverlappingFileLockException e) {
            LOG.log(System.Logger.Level.DEBUG, lock + " is another user's, or is being removed", e);
            return false;
        }
    }

    /** Returns a new, empty file that only this user can read. The caller must {@link #delete} it. */
    public Path createFile() throws IOException {
        return createEntry(false);
    }

    /** Returns a new, empty directory that only this user can enter. The caller must {@link #delete} it. */
    public Path createDirectory() throws IOException {
        return createEntry(true);
    }

    /** Deletes an entry with all that it holds, and returns whether none is left. Only logs a failure. */
    public boolean delete(Path entry) {
        deleteOrWarn(entry);
        synchronized (this) {
            entries.remove(entry);
            return closeIfEmpty();
        }
    }

    private synchronized Path createEntry(boolean isDirectory) throws IOException {
        if (exited) {
            throw new IOException("The JVM is exiting");
        }
        try {
            // Cleaners of temporary files delete what is in use.
            if (directories.isEmpty()
                    || !Files.isRegularFile(directories.getLast().path().resolve(LOCK_FILE_NAME))) {
                directories.add(createLockedDirectory());
                AccessTimeRefresher.SHARED.add(
                        directories.getLast().lock(), directories.getLast().path());
                ExitActions.add(exitAction);
            }
            Path parent = directories.getLast().path();
            Path entry = isDirectory
                    ? Files.createTempDirectory(parent, DIRECTORY_PREFIX)
                    : Files.createTempFile(parent, "", FILE_SUFFIX);
            entries.add(entry);
            return entry;
        } finally {
            closeIfEmpty();
        }
    }

    private LockedDirectory createLockedDirectory() throws IOException {
        Path path = Files.createTempDirectory(Files.createDirectories(root), getProcessPrefix());
        RandomAccessFile lock = null;
        try {
            // Only createTempFile gives a private file on every system. Windows forbids renaming it once it is open.
            Path lockFile = Files.move(Files.createTempFile(path, "", FILE_SUFFIX), path.resolve(LOCK_FILE_NAME));
            lock = new RandomAccessFile(lockFile.toFile(), "rw");
            if (lock.getChannel().tryLock() == null) {
                throw new IOException("Another process has locked " + lockFile);
            }
            // A sweep skips a new lock file while it is empty.
            lock.setLength(1);
            return new LockedDirectory(path, lock);
        } catch (IOException e) {
            if (lock != null) {
                lock.close();
            }
            deleteDirectory(path);
            throw e;
        }
    }

    private boolean closeIfEmpty() {
        if (entries.isEmpty()) {
            ExitActions.remove(exitAction);
            closeDirectories();
        }
        return entries.isEmpty();
    }

    private void closeDirectories() {
        for (LockedDirectory directory : directories) {
            AccessTimeRefresher.SHARED.remove(directory.lock());
            try {
                directory.lock().close();
            } catch (IOException e) {
                LOG.log(System.Logger.Level.DEBUG, "Cannot unlock " + directory.path(), e);
            }
            deleteDirectory(directory.path());
        }
        directories.clear();
    }

    /** Deletes only what this class creates, and the lock last, so that a later sweep can finish the work. */
    private static void deleteDirectory(Path directory) {
        for (Path entry : DirectoryListings.list(directory, "")) {
            if (getFileName(entry).endsWith(FILE_SUFFIX) || getFileName(entry).startsWith(DIRECTORY_PREFIX)) {
                deleteOrWarn(entry);
            }
        }
        deleteOrWarn(directory.resolve(LOCK_FILE_NAME));
        deleteOrWarn(directory);
    }

    private static void deleteOrWarn(Path file) {
        try {
            if (getFileName(file).startsWith(DIRECTORY_PREFIX)) {
                HostFolder.deleteTree(file);
            }
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LOG.log(System.Logger.Level.WARNING, "Cannot delete " + file + ": " + e);
        }
    }
}
