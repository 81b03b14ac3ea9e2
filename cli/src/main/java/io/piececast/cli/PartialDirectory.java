package io.piececast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import io.piececast.spi.HostFolder;
import io.piececast.spi.support.DirectoryListings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The private, locked directory beside a target in which {@code get} writes its copies. Each extraction has a numbered
 * subdirectory, which an interruption leaves for the next run. Not thread-safe, except for {@link #deleteTrash}.
 */
final class PartialDirectory {
    private static final String ATTEMPT_PREFIX = "attempt-";
    private static final String TRASH_PREFIX = "trash-";
    private static final String LOCK_FILE = "lock";
    private static final int NAME_HASH_LENGTH = 16;

    /** Bounds the names that other users have taken, and the races with a process that deletes the directory. */
    private static final int MAX_TRY_COUNT = 32;

    private static final boolean POSIX =
            FileSystems.getDefault().supportedFileAttributeViews().contains("posix");
    private static final Set<PosixFilePermission> PRIVATE_MODE = PosixFilePermissions.fromString("rwx------");

    private final Path path;
    private final FileChannel lock;
    private final @Nullable Object lockKey;
    private long nextNumber;

    private PartialDirectory(Path path, FileChannel lock, long minNumber) throws IOException {
        this.path = path;
        this.lock = lock;
        this.lockKey = readLockKey();
        this.nextNumber = minNumber;
        for (Path attempt : listAttempts()) {
            nextNumber = Math.max(nextNumber, parseNumber(attempt) + 1);
        }
        deleteTrash();
    }

    /** @throws CommandException if another process writes to {@code target} */
    static PartialDirectory open(Path target) throws IOException {
        return open(target, 0);
    }

    /** Returns a hidden path beside {@code target} that depends on its name alone. */
    static Path resolveSibling(Path target, String purpose) {
        String hash = Hashing.sha256()
                .hashString(String.valueOf(target.getFileName()), UTF_8)
                .toString();
        return target.resolveSibling(".piececast-" + purpose + "-" + hash.substring(0, NAME_HASH_LENGTH));
    }

    private static PartialDirectory open(Path target, long minNumber) throws IOException {
        Path firstPath = resolveSibling(target, "partial");
        int skippedCount = 0;
        for (int i = 0; i < MAX_TRY_COUNT; i++) {
            Path path = skippedCount == 0
                    ? firstPath
                    : firstPath.resolveSibling(firstPath.getFileName() + "-" + skippedCount);
            if (!createOrCheckOwner(path)) {
                skippedCount += Files.exists(path, NOFOLLOW_LINKS) ? 1 : 0;
                continue;
            }
            FileChannel lock = tryLock(path, target);
            if (lock != null) {
                return new PartialDirectory(path, lock, minNumber);
            }
        }
        throw new CommandException(firstPath + " and " + (MAX_TRY_COUNT - 1)
                + " other names for the partial copy belong to other users. Remove them, or name another directory.");
    }

    /** Returns this directory, or a new one if another program has deleted or replaced it. */
    PartialDirectory reopenIfDeleted(Path target) throws IOException {
        if (isIntact()) {
            return this;
        }
        lock.close();
        return open(target, nextNumber);
    }

    Path getPath() {
        return path;
    }

    /** Returns an empty directory whose name this process has not used before. */
    Path createAttempt() throws IOException {
        return Files.createDirectory(path.resolve(ATTEMPT_PREFIX + nextNumber++));
    }

    /**
     * Returns the partial copies to resume from, and deletes the others: only the latest attempt stays, and the largest if
     * that is another one. An attempt shares the files that it has taken over from an earlier one.
     *
     * @param completeAttempts attempts that are neither returned nor deleted
     */
    List<Path> pruneAndListCopies(Collection<Path> completeAttempts) throws IOException {
        List<Path> attempts = listAttempts();
        attempts.removeAll(completeAttempts);
        attempts.sort(Comparator.comparingLong(PartialDirectory::parseNumber).reversed());
        List<Path> kept = new ArrayList<>();
        long largestBytes = 0;
        for (Path attempt : attempts) {
            long bytes = sumFileSizes(attempt);
            if (bytes > largestBytes) {
                largestBytes = bytes;
                kept.subList(Math.min(1, kept.size()), kept.size()).clear();
                kept.add(attempt);
            }
        }
        attempts.removeAll(kept);
        attempts.forEach(HostFolder::deleteTree);
        return kept.stream()
                .flatMap(attempt -> DirectoryListings.list(attempt, "").stream())
                .toList();
    }

    /** Marks every attempt for {@link #deleteTrash}. One may hold the replaced files, which no run may take over. */
    void discardAttempts() throws IOException {
        for (Path attempt : listAttempts()) {
            Files.move(attempt, path.resolve(TRASH_PREFIX + parseNumber(attempt) + "-" + System.nanoTime()));
        }
    }

    void deleteTrash() {
        DirectoryListings.listOwn(path, TRASH_PREFIX).forEach(HostFolder::deleteTree);
    }

    /** Releases the lock. Returns true if a partial copy stays, and otherwise deletes the directory. */
    boolean close() {
        try (lock) {
            if (!isIntact()) {
                return false;
            }
            deleteTrash();
            if (!pruneAndListCopies(List.of()).isEmpty()) {
                return true;
            }
            Files.delete(path.resolve(LOCK_FILE));
            // Tells a process that has opened the file already that its lock is void.
            lock.write(ByteBuffer.allocate(1));
        } catch (IOException _) {
            return !listAttempts().isEmpty();
        }
        // Fails if another process has started to use the directory.
        var _ = path.toFile().delete();
        return false;
    }

    /** Returns false for a link, a file or another user's directory. */
    private static boolean createOrCheckOwner(Path path) throws IOException {
        try {
            Files.createDirectory(
                    path,
                    POSIX
                            ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(PRIVATE_MODE)}
                            : new FileAttribute<?>[0]);
            return true;
        } catch (FileAlreadyExistsException _) {
            Path absolute = path.toAbsolutePath();
            boolean isOwn = DirectoryListings.listOwn(
                            requireNonNull(absolute.getParent()), String.valueOf(path.getFileName()))
                    .contains(absolute);
            if (isOwn && POSIX && !Files.getPosixFilePermissions(path).equals(PRIVATE_MODE)) {
                Files.setPosixFilePermissions(path, PRIVATE_MODE);
            }
            return isOwn;
        }
    }

    /** Returns null if the directory was deleted meanwhile. */
    private static @Nullable FileChannel tryLock(Path directory, Path target) throws IOException {
        FileChannel channel;
        try {
            channel = FileChannel.open(
                    directory.resolve(LOCK_FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE, NOFOLLOW_LINKS);
        } catch (NoSuchFileException _) {
            return null;
        }
        boolean isLocked = false;
        try {
            if (channel.tryLock() == null) {
                throw new OverlappingFileLockException();
            }
            isLocked = channel.size() == 0;
            return isLocked ? channel : null;
        } catch (OverlappingFileLockException _) {
            throw new CommandException(
                    "Another 'piececast get' is writing to " + target + ". Wait for it to end, or name another path.");
        } finally {
            if (!isLocked) {
                channel.close();
            }
        }
    }

    private boolean isIntact() {
        try {
            return Files.isDirectory(path, NOFOLLOW_LINKS) && Objects.equals(lockKey, readLockKey());
        } catch (IOException _) {
            return false;
        }
    }

    private @Nullable Object readLockKey() throws IOException {
        return Files.readAttributes(path.resolve(LOCK_FILE), BasicFileAttributes.class, NOFOLLOW_LINKS)
                .fileKey();
    }

    private List<Path> listAttempts() {
        List<Path> attempts = new ArrayList<>(DirectoryListings.listOwn(path, ATTEMPT_PREFIX));
        attempts.removeIf(attempt -> !String.valueOf(attempt.getFileName()).matches(ATTEMPT_PREFIX + "\\d{1,18}"));
        return attempts;
    }

    private static long parseNumber(Path attempt) {
        return Long.parseLong(String.valueOf(attempt.getFileName()).substring(ATTEMPT_PREFIX.length()));
    }

    private static long sumFileSizes(Path root) throws IOException {
        long[] sum = {0};
        Files.walkFileTree(root, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                sum[0] += attributes.isRegularFile() ? attributes.size() : 0;
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) {
                return FileVisitResult.CONTINUE;
            }
        });
        return sum[0];
    }
}
