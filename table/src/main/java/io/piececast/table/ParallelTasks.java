package io.piececast.table;

import io.piececast.spi.DaemonThreads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Runs the parts of a build on the calling thread and on new ones. */
final class ParallelTasks {
    private static final int MIN_ENTRIES_PER_TASK = 50_000;
    private static final int MAX_TASKS = 8;
    private static final ThreadFactory THREADS = new DaemonThreads("table");

    interface Task {
        void run() throws IOException;
    }

    private ParallelTasks() {}

    static int getTaskCount(long entryCount) {
        return Math.clamp(
                entryCount / MIN_ENTRIES_PER_TASK,
                1,
                Math.min(MAX_TASKS, Runtime.getRuntime().availableProcessors()));
    }

    /**
     * Runs the first task on this thread. Returns or throws only when every task has ended, since their memory may be
     * freed next.
     */
    static void runAll(List<Task> tasks) throws IOException {
        List<CompletableFuture<?>> futures = new ArrayList<>();
        try {
            for (Task task : tasks.subList(1, tasks.size())) {
                CompletableFuture<@Nullable Void> future = new CompletableFuture<>();
                THREADS.newThread(() -> runAndComplete(task, future)).start();
                futures.add(future);
            }
            tasks.getFirst().run();
            for (CompletableFuture<?> future : futures) {
                future.join();
            }
        } catch (CompletionException e) {
            switch (e.getCause()) {
                case IOException cause -> throw cause;
                case RuntimeException cause -> throw cause;
                case Error cause -> throw cause;
                case null, default -> throw e;
            }
        } finally {
            for (CompletableFuture<?> future : futures) {
                future.exceptionally(_ -> null).join();
            }
        }
    }

    private static void runAndComplete(Task task, CompletableFuture<@Nullable Void> future) {
        try {
            task.run();
            future.complete(null);
        } catch (IOException | RuntimeException | Error e) {
            future.completeExceptionally(e);
        }
    }
}
