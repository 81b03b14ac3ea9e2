package io.piececast.table;

import io.piececast.spi.DaemonThreads;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;

/**
 * A file operation on a thread of its own. An interrupt closes the {@link FileChannel} that its thread uses, and a
 * table's temporary file has no name to be reopened by, so a caller's thread must never use the channel.
 */
final class UninterruptibleIo<T> {
    private static final ThreadFactory THREADS = new DaemonThreads("table-io");

    private final FutureTask<T> task;

    private UninterruptibleIo(Callable<T> operation) {
        this.task = new FutureTask<>(operation);
    }

    static <T> UninterruptibleIo<T> start(Callable<T> operation) {
        UninterruptibleIo<T> io = new UninterruptibleIo<>(operation);
        THREADS.newThread(io.task).start();
        return io;
    }

    /** Waits for the operation to end, and throws what it threw. An interrupt does not end the wait, and stays set. */
    T awaitResult() throws IOException {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return task.get();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } catch (ExecutionException e) {
            switch (e.getCause()) {
                case IOException cause -> throw cause;
                case RuntimeException cause -> throw cause;
                case Error cause -> throw cause;
                case null, default -> throw new IOException(e);
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
