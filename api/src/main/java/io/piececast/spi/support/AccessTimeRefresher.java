package io.piececast.spi.support;

import io.piececast.spi.Claim;
import io.piececast.spi.DaemonThreads;
import io.piececast.spi.HostFolder;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sets the access time of every entry in the open directories, so that cleaners of temporary files do not treat them as
 * unused. Modification times are unchanged, except those of lock files. Its thread runs only while a directory is open.
 * Thread-safe.
 */
public final class AccessTimeRefresher {
    /** Serves all managers of this JVM. Cleaners count ages in hours or days. */
    public static final AccessTimeRefresher SHARED = new AccessTimeRefresher(Duration.ofMinutes(30));

    private final Duration interval;
    private final Map<Object, Path> directories = new HashMap<>();
    private @Nullable Thread thread;

    AccessTimeRefresher(Duration interval) {
        this.interval = interval;
    }

    /** Takes ownership of {@code directory}, and refreshes it until the result is closed. */
    public HostFolder register(HostFolder directory) {
        HostFolder registered = new RegisteredDirectory(directory);
        add(registered, directory.path());
        return registered;
    }

    /** Refreshes the tree at {@code root} until {@link #remove} is called with the same {@code key}. */
    public synchronized void add(Object key, Path root) {
        directories.put(key, root);
        if (thread == null) {
            thread = new DaemonThreads("files-refresh").newThread(this::run);
            thread.start();
        }
    }

    /** Idempotent. */
    public synchronized void remove(Object key) {
        if (directories.remove(key) != null && directories.isEmpty()) {
            notifyAll();
        }
    }

    private void run() {
        for (List<Path> due = awaitInterval(); !due.isEmpty(); due = awaitInterval()) {
            due.forEach(AccessTimeRefresher::refreshTree);
        }
    }

    /** Returns an empty list if the thread must end. */
    private synchronized List<Path> awaitInterval() {
        long deadlineNanos = System.nanoTime() + interval.toNanos();
        try {
            while (!directories.isEmpty() && deadlineNanos - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
            }
        } catch (InterruptedException _) {
            // An early refresh is harmless.
        }
        if (directories.isEmpty()) {
            thread = null;
        }
        return List.copyOf(directories.values());
    }

    private static void refreshTree(Path root) {
        FileTime now = FileTime.from(Instant.now());
        try {
            Files.walkFileTree(root, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes)
                        throws IOException {
                    return visitFile(directory, attributes);
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                    if (ScratchDirectory.isLockFile(file)) {
                        // Setting the access time opens the file, which would drop this process's lock on it.
                        var _ = file.toFile().setLastModified(now.toMillis());
                    } else if (!attributes.isOther()
                            && attributes
                                    .lastAccessTime()
                                    .toInstant()
                                    .plusSeconds(60)
                                    .isBefore(now.toInstant())) {
                        // Not a pipe, whose opening would block, nor a new file that may still be being written.
                        Files.getFileAttributeView(file, BasicFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
                                .setTimes(null, now, null);
                    }
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot set access times under " + root, e);
        }
    }

    private final class RegisteredDirectory implements HostFolder {
        private final HostFolder delegate;

        RegisteredDirectory(HostFolder delegate) {
            this.delegate = delegate;
        }

        @Override
        public Path path() {
            return delegate.path();
        }

        @Override
        public Claim claim() {
            return delegate.claim();
        }

        @Override
        public void close() {
            remove(this);
            delegate.close();
        }
    }
}
