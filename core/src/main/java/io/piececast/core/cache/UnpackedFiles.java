package io.piececast.core.cache;

import io.piececast.spi.HostFolder;
import io.piececast.spi.support.DirectoryFingerprint;
import io.piececast.spi.support.RefCounted;
import io.piececast.spi.support.SharedDirectoryBuilder;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** One manager's reference to the files of a value that is read in place. The last release deletes them. Thread-safe. */
public final class UnpackedFiles extends RefCounted {
    private final Set<UnpackedFiles> unclosed;
    private final HostFolder hostDirectory;
    private final List<WeakReference<Object>> users = new ArrayList<>();

    private volatile Path directory;
    private volatile DirectoryFingerprint fingerprint;

    /**
     * @param directory what {@link SharedDirectoryBuilder#in} returned for {@code hostDirectory}
     * @param unclosed the set that this removes itself from when it is closed
     */
    UnpackedFiles(HostFolder hostDirectory, Path directory, Set<UnpackedFiles> unclosed) {
        this.unclosed = unclosed;
        this.hostDirectory = hostDirectory;
        this.directory = directory;
        this.fingerprint = SharedDirectoryBuilder.getFingerprint(directory);
    }

    HostFolder hostDirectory() {
        return hostDirectory;
    }

    DirectoryFingerprint fingerprint() {
        return fingerprint;
    }

    /** Switches to a later generation in the same {@link #hostDirectory}. */
    void replaceDirectory(Path replacement) {
        directory = replacement;
        fingerprint = SharedDirectoryBuilder.getFingerprint(replacement);
    }

    public Path directory() {
        return directory;
    }

    /** Registers a value that accesses the files by path. */
    public synchronized void addUser(Object value) {
        users.add(new WeakReference<>(value));
    }

    synchronized boolean isUsed() {
        users.removeIf(user -> user.refersTo(null));
        return !users.isEmpty();
    }

    @Override
    protected void free() {
        close();
    }

    /** Deletes the files whatever references are left, and blocks meanwhile. Idempotent. */
    public void close() {
        hostDirectory.close();
        unclosed.remove(this);
    }
}
