package io.piececast.runtime.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.piececast.spi.HostFolder;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * The files of one thing that a {@link StateDirectory} keeps. Anyone may read them at any time; only the holder of its
 * {@linkplain #tryLock lock} may write. A <i>record</i> is a small file that is replaced atomically: its content, and
 * then a CRC-32C of the subdirectory's name, its own name and that content. Thread-safe.
 */
public final class StateSubdirectory {
    private static final int MAX_RECORD_BYTES = 64 << 20;

    private final Path path;
    private final StateDirectory state;

    StateSubdirectory(Path path, StateDirectory state) {
        this.path = path;
        this.state = state;
    }

    /** Returns the directory, which exists once it has been locked. */
    public Path getPath() {
        return path;
    }

    /** Returns the lock, which the caller closes, or empty if another manager holds it. Never waits. */
    public Optional<StateLock> tryLock() throws IOException {
        PrivateFiles.createDirectories(path);
        return StateLock.tryAcquire(path);
    }

    /**
     * Returns the content of the last complete {@link #writeRecord}, or empty if there was none.
     *
     * @throws CorruptStateException if the file was changed, or was written under another name
     */
    public Optional<byte[]> readRecord(String name) throws IOException {
        Path file = path.resolve(name);
        byte[] bytes;
        try (var in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_RECORD_BYTES + Integer.BYTES);
        } catch (NoSuchFileException _) {
            return Optional.empty();
        }
        byte[] content = Arrays.copyOf(bytes, Math.max(0, bytes.length - Integer.BYTES));
        if (!Arrays.equals(bytes, appendChecksum(name, content))) {
            throw new CorruptStateException(file, "its checksum does not match");
        }
        return Optional.of(content);
    }

    /**
     * Replaces a record, and syncs it and the names of the files that were created before it. A crash leaves the old
     * content or the new.
     *
     * @throws StateFullException if it does not fit
     */
    public void writeRecord(String name, byte[] content) throws IOException {
        if (content.length > MAX_RECORD_BYTES) {
            throw new IOException(
                    "The record '" + name + "' has " + content.length + " bytes, more than " + MAX_RECORD_BYTES);
        }
        String temporaryName = name + ".tmp";
        delete(temporaryName);
        try (OutputStream out = createFile(temporaryName)) {
            out.write(appendChecksum(name, content));
        }
        state.beforeWrite();
        Files.move(path.resolve(temporaryName), path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        PrivateFiles.sync(path);
    }

    /**
     * Creates a new file. The stream is unbuffered, throws {@link StateFullException} from a write that does not fit, and
     * syncs the file when it is closed.
     */
    public OutputStream createFile(String name) throws IOException {
        state.beforeWrite();
        Path file = path.resolve(name);
        return new SyncedOutput(Files.createFile(file, PrivateFiles.getFileAttributes(file)));
    }

    /**
     * Creates a new directory that the caller fills with about {@code sizeBytes}, and then passes to
     * {@link #syncDirectory}.
     */
    public Path createDirectory(String name, long sizeBytes) throws IOException {
        state.getQuota().reserve(sizeBytes);
        state.beforeWrite();
        PrivateFiles.createDirectories(path.resolve(name));
        return path.resolve(name);
    }

    /**
     * Syncs a result of {@link #createDirectory}, with all that it holds.
     *
     * @throws StateFullException if it has grown past the limit
     */
    public void syncDirectory(Path directory) throws IOException {
        state.beforeWrite();
        state.getQuota().reserveWritten();
        try (Stream<Path> entries = Files.walk(directory)) {
            for (Path entry : entries.toList()) {
                PrivateFiles.sync(entry);
            }
        }
    }

    /** Throws if {@code sizeBytes} would not fit even into an empty state directory. */
    public void checkLimit(long sizeBytes) throws StateFullException {
        state.getQuota().checkLimit(sizeBytes);
    }

    /** Deletes a file or a directory, if it exists. Only logs a failure. */
    public void delete(String name) {
        Path entry = path.resolve(name);
        if (Files.exists(entry)) {
            state.beforeWrite();
            HostFolder.deleteTree(entry);
        }
    }

    /** Deletes everything but {@code names} and the lock. Only logs a failure. */
    public void deleteAllExcept(Set<String> names) {
        // This runs for each change of a feed, and File.list() reads no attributes.
        for (String name : requireNonNullElse(path.toFile().list(), new String[0])) {
            if (!names.contains(name) && !StateLock.isLockFile(name)) {
                delete(name);
            }
        }
    }

    private byte[] appendChecksum(String name, byte[] content) {
        CRC32C checksum = new CRC32C();
        checksum.update((path.getFileName() + "/" + name).getBytes(UTF_8));
        checksum.update(content);
        return ByteBuffer.allocate(content.length + Integer.BYTES)
                .put(content)
                .putInt((int) checksum.getValue())
                .array();
    }

    /** Not on a channel, which an interrupt of the user's thread would close. */
    private final class SyncedOutput extends OutputStream {
        private final FileOutputStream out;

        SyncedOutput(Path file) throws IOException {
            this.out = new FileOutputStream(file.toFile());
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value});
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            state.getQuota().reserve(length);
            state.beforeWrite();
            out.write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
            try (out) {
                if (out.getFD().valid()) {
                    out.getFD().sync();
                }
            }
        }
    }
}
