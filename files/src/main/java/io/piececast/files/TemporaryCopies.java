package io.piececast.files;

import static java.util.Objects.requireNonNull;

import io.piececast.spi.HostFolder;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Copies for a factory that stores no files, and so never releases one. Each is deleted when the manager closes, when
 * the JVM exits, or when a later copy is extracted and its own path is unreachable. Thread-safe.
 */
final class TemporaryCopies implements AutoCloseable {
    private final Map<Reference<? extends Path>, HostFolder> directories = new HashMap<>();
    private final ReferenceQueue<Path> unreachable = new ReferenceQueue<>();
    private boolean closed;

    Path extract(InputStream in) throws IOException {
        HostFolder directory = HostFolder.temporary();
        try {
            return register(
                    ExtractedTree.unpack(in, directory.path(), new TreeView(), Optional.empty())
                            .root(),
                    directory);
        } catch (IOException | RuntimeException | Error e) {
            directory.close();
            throw e;
        }
    }

    private synchronized Path register(Path copy, HostFolder directory) throws IOException {
        if (closed) {
            throw new IOException("The manager is closed");
        }
        for (Reference<? extends Path> collected = unreachable.poll();
                collected != null;
                collected = unreachable.poll()) {
            requireNonNull(directories.remove(collected)).close();
        }
        directories.put(new WeakReference<>(copy, unreachable), directory);
        return copy;
    }

    @Override
    public synchronized void close() {
        closed = true;
        directories.values().forEach(HostFolder::close);
        directories.clear();
    }
}
