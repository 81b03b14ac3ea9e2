package io.piececast.storage.offheap;

import io.piececast.spi.support.ByteArrayPool;
import io.piececast.spi.support.ScratchDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Creates spill files and directories, in a parent directory that exists only while there are any. Thread-safe. */
final class DiskAllocator {
    /** The store's disk quota is exhausted. */
    static final class QuotaExceededException extends IOException {
        private static final long serialVersionUID = 1;
    }

    private static final int MAX_POOLED_BYTES = 4 << 20;

    private final Path root;
    private final ByteQuota quota;
    private final Set<SharedDirectory> sharedDirectories = ConcurrentHashMap.newKeySet();
    private final ByteArrayPool arrays = new ByteArrayPool(MAX_POOLED_BYTES);
    private final ScratchDirectory directory;

    DiskAllocator(Path root, long limitBytes) {
        this.root = root;
        this.quota = new ByteQuota(limitBytes);
        this.directory = new ScratchDirectory(root, () -> sharedDirectories.forEach(SharedDirectory::leave));
    }

    /** Returns the space that is free at an absolute path, which need not exist yet. */
    static long getFreeSpace(Path path) {
        Path parent = path.getParent();
        return parent == null || Files.exists(path) ? path.toFile().getUsableSpace() : getFreeSpace(parent);
    }

    Path root() {
        return root;
    }

    ByteArrayPool arrays() {
        return arrays;
    }

    ByteQuota quota() {
        return quota;
    }

    ScratchDirectory scratch() {
        return directory;
    }

    /** Makes the JVM leave {@code sharedDirectory} at exit, since the default manager is never closed. */
    void register(SharedDirectory sharedDirectory) {
        sharedDirectories.add(sharedDirectory);
    }

    void unregister(SharedDirectory sharedDirectory) {
        sharedDirectories.remove(sharedDirectory);
    }
}
