package io.piececast.runtime.state;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The exclusive right to write one subdirectory, among all processes and managers. It ends with its process. Thread-safe.
 *
 * <p>Closing any descriptor of a file drops the process's POSIX locks on it. So only the holder of the guard, a shared
 * lock that the JDK grants once in a JVM under any class loader, opens the file of the exclusive lock.
 */
public final class StateLock implements AutoCloseable {
    private static final String GUARD_FILE = "lock.jvm";
    private static final String LOCK_FILE = "lock";

    private final FileChannel guard;
    private final FileChannel exclusive;

    private StateLock(FileChannel guard, FileChannel exclusive) {
        this.guard = guard;
        this.exclusive = exclusive;
    }

    static boolean isLockFile(String fileName) {
        return fileName.equals(GUARD_FILE) || fileName.equals(LOCK_FILE);
    }

    static Optional<StateLock> tryAcquire(Path directory) throws IOException {
        FileChannel guard = tryLockFile(directory.resolve(GUARD_FILE), true);
        if (guard == null) {
            return Optional.empty();
        }
        FileChannel exclusive = null;
        try {
            exclusive = tryLockFile(directory.resolve(LOCK_FILE), false);
            return exclusive == null ? Optional.empty() : Optional.of(new StateLock(guard, exclusive));
        } finally {
            if (exclusive == null) {
                guard.close();
            }
        }
    }

    /** Releases the lock. Idempotent. */
    @Override
    public void close() {
        try (guard) {
            exclusive.close();
        } catch (IOException e) {
            System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot close a lock file", e);
        }
    }

    private static @Nullable FileChannel tryLockFile(Path file, boolean isShared) throws IOException {
        FileChannel channel = FileChannel.open(file, Set.of(CREATE, READ, WRITE), PrivateFiles.getFileAttributes(file));
        boolean isLocked = false;
        try {
            isLocked = channel.tryLock(0, Long.MAX_VALUE, isShared) != null;
        } catch (OverlappingFileLockException _) {
            // Another manager of this JVM holds it.
        } finally {
            if (!isLocked) {
                channel.close();
            }
        }
        return isLocked ? channel : null;
    }
}
