package io.piececast.spark;

import static java.util.Objects.requireNonNull;

import io.piececast.Broadcast;
import io.piececast.spi.FormatContext;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.ValueFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The format of a file that was added to the job: its bytes alone. An executor reads them through {@link #openStream}
 * while they arrive, and Spark writes them where it would have put its own download.
 */
final class AddedFileFormat implements ValueFormat {
    static FormatProvider createProvider() {
        return new FormatProvider() {
            @Override
            public String name() {
                return "spark-file";
            }

            @Override
            public ValueFormat create(PluginContext context) {
                return new AddedFileFormat();
            }
        };
    }

    /** Returns the content of a broadcast {@link FileVersion}, for one thread. The fetch starts at the first read. */
    static InputStream openStream(Broadcast<?> handle) {
        return new BorrowedStream(handle);
    }

    @Override
    public boolean accepts(@Nullable Object value) {
        return value instanceof FileVersion;
    }

    @Override
    public boolean isCached() {
        return false;
    }

    @Override
    public boolean isStoredByEngine(@Nullable Object value) {
        return true;
    }

    @Override
    public OptionalLong sizeOf(@Nullable Object value) {
        return OptionalLong.of(((FileVersion) requireNonNull(value)).size());
    }

    @Override
    public void write(@Nullable Object value, OutputStream out, FormatContext context) throws IOException {
        FileVersion file = (FileVersion) requireNonNull(value);
        Files.copy(file.path(), out);
        if (!file.isCurrent()) {
            throw new IOException(file.path() + " changed while it was read");
        }
    }

    /** Lends {@code in} to the thread that reads the {@link BorrowedStream}, and waits until that is closed. */
    @Override
    public @Nullable Object read(InputStream in, FormatContext context) throws IOException {
        if (!(context.classLoader() instanceof StreamRequest request)) {
            throw new IOException("An added file is read through SparkFiles, and has no value");
        }
        request.stream.complete(in);
        if (!await(request.reachedEnd)) {
            throw new IOException("Spark closed the stream before its end");
        }
        return null;
    }

    private static <T> T await(Future<T> future) throws IOException {
        try {
            return future.get();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted during the transfer of an added file");
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        }
    }

    /**
     * Connects one stream to one call of {@link #read}. It is a class loader because a manager decodes once for each
     * context class loader, and passes that to the format: so no stream gets the cached result of an earlier one.
     */
    private static final class StreamRequest extends ClassLoader {
        final CompletableFuture<InputStream> stream = new CompletableFuture<>();
        final CompletableFuture<Boolean> reachedEnd = new CompletableFuture<>();

        StreamRequest() {
            super(AddedFileFormat.class.getClassLoader());
        }
    }

    private static final class BorrowedStream extends InputStream {
        private final Broadcast<?> handle;
        private final StreamRequest request = new StreamRequest();
        private @Nullable InputStream source;
        private boolean reachedEnd;

        BorrowedStream(Broadcast<?> handle) {
            this.handle = handle;
        }

        @Override
        public int read() throws IOException {
            byte[] single = new byte[1];
            return read(single, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(single[0]);
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (request.reachedEnd.isDone()) {
                throw new IOException("The stream is closed");
            }
            if (source == null) {
                startRead();
                source = await(request.stream);
            }
            int count = source.read(target, offset, length);
            reachedEnd = count < 0;
            return count;
        }

        @Override
        public void close() {
            request.reachedEnd.complete(reachedEnd);
        }

        private void startRead() {
            Thread thread = Thread.currentThread();
            ClassLoader previousLoader = thread.getContextClassLoader();
            thread.setContextClassLoader(request);
            try {
                var _ = handle.valueAsync().exceptionally(failure -> {
                    request.stream.completeExceptionally(failure);
                    return null;
                });
            } finally {
                thread.setContextClassLoader(previousLoader);
            }
        }
    }
}
