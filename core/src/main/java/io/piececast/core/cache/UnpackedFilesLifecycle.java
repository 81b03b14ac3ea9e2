package io.piececast.core.cache;

import io.piececast.runtime.net.Scheduler;
import io.piececast.spi.HostFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Decides how long one broadcast's {@link UnpackedFiles} are kept. Runs the broadcast's blocking cleanup in order,
 * and off the caller's thread, which may be the network's. Thread-safe.
 */
public final class UnpackedFilesLifecycle {
    private static final long USAGE_POLL_NANOS = Scheduler.SECOND;

    public interface DirectoryOpener {
        HostFolder open() throws IOException;
    }

    /** Returns an intact copy in {@code parent}. Fetches and unpacks one if need be, blocking. */
    public interface Source {
        Path unpack(HostFolder parent) throws IOException;
    }

    private final Scheduler scheduler;
    private final Executor cleanupExecutor;
    private final Set<UnpackedFiles> unclosed;
    private final Object unpackLock = new Object();
    private final List<Runnable> destroyActions = new ArrayList<>();
    private @Nullable UnpackedFiles files;
    private CompletableFuture<Void> cleanupFuture = CompletableFuture.completedFuture(null);
    private boolean dropRequested;
    private boolean pollScheduled;

    /** {@code unclosed} is the manager's, which closes its remaining elements when it is closed. */
    public UnpackedFilesLifecycle(Scheduler scheduler, Executor cleanupExecutor, Set<UnpackedFiles> unclosed) {
        this.scheduler = scheduler;
        this.cleanupExecutor = cleanupExecutor;
        this.unclosed = unclosed;
    }

    /** Returns the files, which callers with different class loaders unpack only once. Corrupt ones are replaced. */
    public UnpackedFiles obtain(DirectoryOpener opener, Source source) throws IOException {
        synchronized (unpackLock) {
            UnpackedFiles existing;
            synchronized (this) {
                dropRequested = false;
                existing = files;
            }
            if (existing != null && Files.isDirectory(existing.hostDirectory().path())) {
                existing.replaceDirectory(source.unpack(existing.hostDirectory()));
                return existing;
            }
            if (existing != null) {
                setFiles(null);
                existing.close();
            }
            HostFolder parent = opener.open();
            try {
                UnpackedFiles unpacked = new UnpackedFiles(parent, source.unpack(parent), unclosed);
                unclosed.add(unpacked);
                setFiles(unpacked);
                return unpacked;
            } catch (IOException | RuntimeException | Error e) {
                parent.close();
                throw e;
            }
        }
    }

    /** Returns whether the files were deleted or modified. Call it with no lock held. */
    boolean isCorrupt() {
        UnpackedFiles current;
        synchronized (this) {
            current = files;
        }
        return current != null && !current.fingerprint().matchesThrottled();
    }

    private synchronized void setFiles(@Nullable UnpackedFiles next) {
        files = next;
    }

    /** Releases the files, now or once no value that was returned needs their names. */
    synchronized void drop() {
        dropRequested = true;
        if (files == null || !files.isUsed()) {
            release(false);
        } else if (!pollScheduled) {
            pollScheduled = true;
            scheduler.schedule(USAGE_POLL_NANOS, this::pollUsage);
        }
    }

    public synchronized void onDestroy(Runnable action) {
        destroyActions.add(action);
    }

    synchronized void destroy() {
        release(true);
    }

    /** Returns the files, if there are any, with a reference that the caller releases. */
    public synchronized Optional<UnpackedFiles> retain() {
        return Optional.ofNullable(files).filter(UnpackedFiles::tryRetain);
    }

    synchronized boolean hasFiles() {
        return files != null;
    }

    /** Completes once the cleanup that was scheduled so far has ended. */
    synchronized CompletableFuture<Void> getCleanupFuture() {
        return cleanupFuture;
    }

    private synchronized void pollUsage() {
        pollScheduled = false;
        if (dropRequested) {
            drop();
        }
    }

    private void release(boolean destroy) {
        UnpackedFiles former = files;
        files = null;
        if (destroy) {
            destroyActions.forEach(this::runInBackground);
        }
        destroyActions.clear();
        if (former != null) {
            runInBackground(former::release);
        }
    }

    synchronized void runInBackground(Runnable step) {
        cleanupFuture = cleanupFuture.thenRunAsync(step, cleanupExecutor).exceptionally(failure -> {
            System.getLogger("io.piececast")
                    .log(System.Logger.Level.WARNING, "Cannot free a value or its pieces", failure);
            return null;
        });
    }
}
