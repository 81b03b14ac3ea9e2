package io.piececast.spi.support;

import io.piececast.spi.HostFolder;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets one JVM of the host fill a directory for all of them. Each builder writes to its own staging directory, and the
 * first to finish renames it, so the result is complete or absent even if a JVM is killed or paused.
 *
 * <p>A finished directory is verified before it is reused. If an entry was deleted or modified, the next generation is
 * built beside it, since earlier readers may still use its other files.
 */
public final class SharedDirectoryBuilder {
    private static final String GENERATION_PREFIX = "value-";
    private static final String FILES_DIRECTORY = "files";
    private static final int MAX_GENERATIONS = 4;
    private static final String STAGING_PREFIX = "draft-";
    private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long CHECK_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Writes the files. */
    public interface Builder {
        /**
         * Fills {@code staging}, which is empty. Call {@code progress} several times a second, from any thread, and let
         * its exception propagate: it means that another JVM has finished first.
         */
        void build(Path staging, Runnable progress) throws IOException;
    }

    private final HostFolder parent;
    private final int generation;
    private final Path target;
    private volatile long lastCheckNanos = System.nanoTime();

    private SharedDirectoryBuilder(HostFolder parent, int generation) {
        this.parent = parent;
        this.generation = generation;
        this.target = resolveGeneration(parent, generation);
    }

    /**
     * Returns the finished directory, which exists while {@code parent} is open. Waits for as long as another JVM makes
     * progress with it.
     *
     * @param whileWaiting runs every few milliseconds of that wait, and may throw to end it
     */
    public static Path in(HostFolder parent, Runnable whileWaiting, Builder builder) throws IOException {
        int latestGeneration = findLatestGeneration(parent);
        Path latest = resolveGeneration(parent, latestGeneration);
        if (latestGeneration > 0) {
            if (new DirectoryFingerprint(latest).matches()) {
                return latest.resolve(FILES_DIRECTORY);
            }
            System.getLogger("io.piececast")
                    .log(
                            System.Logger.Level.WARNING,
                            "Files under " + latest + " were deleted or modified. Making a new copy.");
        }
        SharedDirectoryBuilder nextGeneration = new SharedDirectoryBuilder(parent, latestGeneration + 1);
        while (!nextGeneration.isComplete()) {
            if (parent.claim().tryTake()) {
                nextGeneration.build(builder);
            } else if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("Interrupted while another JVM of this host unpacks the value");
            } else {
                whileWaiting.run();
                LockSupport.parkNanos(POLL_INTERVAL_NANOS);
            }
        }
        return nextGeneration.target.resolve(FILES_DIRECTORY);
    }

    /** Returns the fingerprint of a directory that {@link #in} has returned. */
    public static DirectoryFingerprint getFingerprint(Path directory) {
        return new DirectoryFingerprint(Objects.requireNonNull(directory.getParent()));
    }

    /** Returns 0 if there is none. */
    private static int findLatestGeneration(HostFolder parent) {
        int latest = 0;
        for (String name : Objects.requireNonNullElse(parent.path().toFile().list(), new String[0])) {
            if (name.startsWith(GENERATION_PREFIX)) {
                latest = Math.max(latest, Integer.parseInt(name.substring(GENERATION_PREFIX.length())));
            }
        }
        return latest;
    }

    private static Path resolveGeneration(HostFolder parent, int generation) {
        return parent.path().resolve(GENERATION_PREFIX + generation);
    }

    private boolean isComplete() {
        return target.toFile().isDirectory();
    }

    private void build(Builder builder) throws IOException {
        Path staging = Files.createTempDirectory(parent.path(), STAGING_PREFIX);
        try {
            builder.build(Files.createDirectory(staging.resolve(FILES_DIRECTORY)), this::reportProgress);
            new DirectoryFingerprint(staging).write();
            Files.move(staging, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException | RuntimeException e) {
            if (!isComplete()) {
                throw e;
            }
        } finally {
            HostFolder.deleteTree(staging);
        }
        // The staging directories of builders that were killed or lost their claim.
        try (DirectoryStream<Path> stagingDirectories = Files.newDirectoryStream(parent.path(), STAGING_PREFIX + "*")) {
            stagingDirectories.forEach(HostFolder::deleteTree);
        }
        if (generation > MAX_GENERATIONS) {
            HostFolder.deleteTree(resolveGeneration(parent, generation - MAX_GENERATIONS));
        }
    }

    private void reportProgress() {
        parent.claim().progress();
        long nowNanos = System.nanoTime();
        if (nowNanos - lastCheckNanos > CHECK_INTERVAL_NANOS) {
            lastCheckNanos = nowNanos;
            if (isComplete()) {
                throw new CancellationException("Another JVM of this host has finished first");
            }
        }
    }
}
