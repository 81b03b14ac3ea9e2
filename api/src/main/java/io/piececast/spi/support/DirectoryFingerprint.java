package io.piececast.spi.support;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Detects that an entry of an immutable directory was deleted, added or written to. It hashes each entry's path and type,
 * and each file's size, modification time and permissions, and reads no content. The hash is stored in the
 * directory as the file {@code fingerprint}, so any JVM can check it. Safe to use from any thread.
 */
public final class DirectoryFingerprint {
    private static final String FILE_NAME = "fingerprint";
    private static final int MAX_UNTHROTTLED_ENTRIES = 1000;
    private static final int IDLE_TIME_FACTOR = 50;

    /** File times advance by the kernel's tick, or by up to 2 s on a file system that stores no fraction. */
    private static final long FINE_TICK_MILLIS = 20;

    private static final long COARSE_TICK_MILLIS = 2000;

    private record PendingDirectory(Path path, long pathHash) {}

    private record Scan(long hash, int entryCount) {
        byte[] toBytes() {
            return ByteBuffer.allocate(Long.BYTES).putLong(hash).array();
        }
    }

    private final Path directory;
    private volatile long nextCheckNanos = System.nanoTime();

    /** Does no I/O. */
    public DirectoryFingerprint(Path directory) {
        this.directory = directory;
    }

    /** Stores the hash of the directory's present entries. The directory may be renamed afterwards. */
    public void write() throws IOException {
        Files.write(directory.resolve(FILE_NAME), scan(true).toBytes());
    }

    /** Returns whether the directory is as {@link #write} found it. An I/O error counts as a difference. */
    public boolean matches() {
        long startNanos = System.nanoTime();
        nextCheckNanos = startNanos;
        try {
            Scan scan = scan(false);
            if (!Arrays.equals(scan.toBytes(), Files.readAllBytes(directory.resolve(FILE_NAME)))) {
                return false;
            }
            if (scan.entryCount() > MAX_UNTHROTTLED_ENTRIES) {
                long endNanos = System.nanoTime();
                nextCheckNanos = endNanos + IDLE_TIME_FACTOR * (endNanos - startNanos);
            }
            return true;
        } catch (IOException | DirectoryIteratorException e) {
            System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot verify " + directory, e);
            return false;
        }
    }

    /**
     * As {@link #matches}, for frequent callers. A match of more than 1,000 entries is reused for 50 times as long as its
     * check took.
     */
    public boolean matchesThrottled() {
        return System.nanoTime() - nextCheckNanos < 0 || matches();
    }

    /** The entries' hashes are summed, since the order of a directory listing is unspecified. */
    private Scan scan(boolean backdateNewFiles) throws IOException {
        Class<? extends BasicFileAttributes> attributeType =
                directory.getFileSystem().supportedFileAttributeViews().contains("posix")
                        ? PosixFileAttributes.class
                        : BasicFileAttributes.class;
        Path ownFile = directory.resolve(FILE_NAME);
        Deque<PendingDirectory> pending = new ArrayDeque<>();
        pending.push(new PendingDirectory(directory, 0));
        long sum = 0;
        int entryCount = 0;
        while (!pending.isEmpty()) {
            PendingDirectory parent = pending.pop();
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(parent.path())) {
                for (Path entry : entries) {
                    if (entry.equals(ownFile)) {
                        continue;
                    }
                    BasicFileAttributes attributes =
                            Files.readAttributes(entry, attributeType, LinkOption.NOFOLLOW_LINKS);
                    long hash = mix(parent.pathHash(), Objects.hashCode(entry.getFileName()));
                    if (attributes.isDirectory()) {
                        pending.push(new PendingDirectory(entry, hash));
                    } else if (attributes.isSymbolicLink()) {
                        hash = mix(hash, Files.readSymbolicLink(entry).hashCode());
                    } else {
                        FileTime modified = attributes.lastModifiedTime();
                        hash = mix(
                                hash,
                                (backdateNewFiles ? backdate(entry, modified) : modified).to(TimeUnit.NANOSECONDS));
                        hash = mix(mix(hash, attributes.size()), hashPermissions(attributes));
                    }
                    sum += hash;
                    entryCount++;
                }
            }
        }
        return new Scan(sum, entryCount);
    }

    /** A write in the tick of the last one would keep the time, so a file that new gets an earlier one, which is returned. */
    private static FileTime backdate(Path file, FileTime modified) throws IOException {
        Instant time = modified.toInstant();
        long tickMillis = time.equals(time.truncatedTo(ChronoUnit.SECONDS)) ? COARSE_TICK_MILLIS : FINE_TICK_MILLIS;
        if (Math.abs(System.currentTimeMillis() - time.toEpochMilli()) >= tickMillis) {
            return modified;
        }
        Files.setLastModifiedTime(file, FileTime.from(time.minusMillis(2 * tickMillis)));
        return Files.getLastModifiedTime(file);
    }

    private static int hashPermissions(BasicFileAttributes attributes) {
        return attributes instanceof PosixFileAttributes posix
                ? PosixFilePermissions.toString(posix.permissions()).hashCode()
                : 0;
    }

    private static long mix(long hash, long value) {
        long product = (hash + value + 1) * 0x9E3779B97F4A7C15L;
        return (product ^ product >>> 32) * 0x9E3779B97F4A7C15L;
    }
}
