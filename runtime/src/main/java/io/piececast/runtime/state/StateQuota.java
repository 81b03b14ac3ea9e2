package io.piececast.runtime.state;

import io.piececast.spi.support.DirectoryListings;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Enforces {@code piececast.state.disk}. Other processes write too, so it measures the directory, and then grants a part
 * of the free space for a short time without measuring again. Thread-safe.
 */
final class StateQuota {
    private static final int ALLOWANCE_DIVISOR = 8;
    private static final long ALLOWANCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Path root;
    private final Optional<Long> configuredLimitBytes;
    private final Function<Path, StateSubdirectory> subdirectories;
    private long allowanceBytes;
    private long measuredAtNanos;

    StateQuota(Path root, Optional<Long> configuredLimitBytes, Function<Path, StateSubdirectory> subdirectories) {
        this.root = root;
        this.configuredLimitBytes = configuredLimitBytes;
        this.subdirectories = subdirectories;
    }

    /** Fails, without evicting anything, if {@code sizeBytes} exceeds the configured limit. */
    void checkLimit(long sizeBytes) throws StateFullException {
        if (configuredLimitBytes.isPresent() && sizeBytes > configuredLimitBytes.get()) {
            throw new StateFullException(configuredLimitBytes.get());
        }
    }

    /** Makes space for a write that follows at once. Evicts the subdirectories that were written least recently. */
    synchronized void reserve(long sizeBytes) throws IOException {
        if (sizeBytes < allowanceBytes && System.nanoTime() - measuredAtNanos < ALLOWANCE_NANOS) {
            allowanceBytes -= sizeBytes;
            return;
        }
        checkLimit(sizeBytes);
        allowanceBytes = 0;
        long usedBytes = measureBytes(root);
        long limitBytes = configuredLimitBytes.isPresent()
                ? configuredLimitBytes.get()
                : (usedBytes + root.toFile().getUsableSpace()) / 2;
        long freeBytes = limitBytes - usedBytes - sizeBytes;
        if (freeBytes < 0) {
            freeBytes += evict(-freeBytes);
        }
        if (freeBytes < 0) {
            throw new StateFullException(limitBytes);
        }
        allowanceBytes = freeBytes / ALLOWANCE_DIVISOR;
        measuredAtNanos = System.nanoTime();
    }

    /** Makes space for what was written without a reservation. */
    synchronized void reserveWritten() throws IOException {
        allowanceBytes = 0;
        reserve(0);
    }

    /** Returns the bytes that were freed. Skips what is locked, and so the caller's own subdirectory. */
    private long evict(long missingBytes) throws IOException {
        record Candidate(Path path, long modifiedMillis) {}
        List<Candidate> oldestFirst = DirectoryListings.list(root.resolve(StateDirectory.EVICTABLE_GROUP), "").stream()
                .filter(Files::isDirectory)
                .map(path -> new Candidate(path, path.toFile().lastModified()))
                .sorted(Comparator.comparingLong(Candidate::modifiedMillis))
                .toList();
        long freedBytes = 0;
        for (Candidate candidate : oldestFirst) {
            if (freedBytes >= missingBytes) {
                break;
            }
            StateSubdirectory subdirectory = subdirectories.apply(candidate.path());
            try (StateLock lock = subdirectory.tryLock().orElse(null)) {
                if (lock != null) {
                    freedBytes += measureBytes(candidate.path());
                    subdirectory.deleteAllExcept(Set.of());
                }
            }
        }
        return freedBytes;
    }

    private static long measureBytes(Path directory) throws IOException {
        var visitor = new SimpleFileVisitor<Path>() {
            long totalBytes;

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                totalBytes += attributes.size();
                return FileVisitResult.CONTINUE;
            }

            // Another process has deleted it.
            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) {
                return FileVisitResult.CONTINUE;
            }
        };
        Files.walkFileTree(directory, visitor);
        return visitor.totalBytes;
    }
}
