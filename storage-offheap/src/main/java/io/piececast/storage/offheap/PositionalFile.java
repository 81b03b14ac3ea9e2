package io.piececast.storage.offheap;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.zip.CRC32C;

/**
 * The store's block I/O: a file that any number of threads read and write concurrently. No method changes a buffer's
 * position.
 *
 * <p>An interrupt would close a {@link FileChannel} for all threads, so this is an asynchronous channel whose operations
 * run on the calling thread.
 */
final class PositionalFile implements AutoCloseable {
    /** The JDK passes each heap buffer through a direct one of its size, which the thread then keeps. */
    private static final int MAX_HEAP_SLICE_BYTES = 320 << 10;

    private static final class CallerRunsExecutor extends AbstractExecutorService {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public void shutdown() {}

        @Override
        public List<Runnable> shutdownNow() {
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return false;
        }

        @Override
        public boolean isTerminated() {
            return false;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return false;
        }
    }

    private final AsynchronousFileChannel channel;

    private PositionalFile(Path path, Set<StandardOpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        channel = AsynchronousFileChannel.open(path, options, new CallerRunsExecutor(), attributes);
    }

    static PositionalFile openExisting(Path path) throws IOException {
        return new PositionalFile(path, Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE));
    }

    /** Opens the file, or creates it with owner-only POSIX permissions. */
    static PositionalFile openOrCreate(Path path) throws IOException {
        return new PositionalFile(
                path,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }

    /** Returns the CRC-32C of the remaining bytes. */
    static int computeChecksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.duplicate());
        return (int) crc.getValue();
    }

    void write(ByteBuffer source, long offset) throws IOException {
        transfer(source, offset, channel::write);
    }

    /** Fills {@code target} up to its limit, or returns false if the file ends first. */
    boolean read(ByteBuffer target, long offset) throws IOException {
        return transfer(target, offset, channel::read);
    }

    void truncate(long size) throws IOException {
        channel.truncate(size);
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot close a block file", e);
        }
    }

    private static boolean transfer(
            ByteBuffer buffer, long offset, BiFunction<ByteBuffer, Long, Future<Integer>> operation)
            throws IOException {
        for (int index = buffer.position(); index < buffer.limit(); ) {
            int length = Math.min(buffer.limit() - index, buffer.isDirect() ? Integer.MAX_VALUE : MAX_HEAP_SLICE_BYTES);
            int count;
            try {
                count = operation
                        .apply(buffer.slice(index, length), offset + index - buffer.position())
                        .get();
            } catch (ExecutionException e) {
                throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
            } catch (InterruptedException e) {
                throw new IllegalStateException("get() blocked on a completed future", e);
            }
            if (count < 0) {
                return false;
            }
            index += count;
        }
        return true;
    }
}
