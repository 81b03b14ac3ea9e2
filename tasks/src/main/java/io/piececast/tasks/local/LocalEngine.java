package io.piececast.tasks.local;

import io.piececast.BroadcastManager;
import io.piececast.spi.DaemonThreads;
import io.piececast.tasks.Engine;
import io.piececast.tasks.TaskException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Runs tasks on worker processes that it starts itself. */
final class LocalEngine implements Engine {
    private final BroadcastManager manager;
    private final WorkerLauncher launcher;
    private final int maxAttempts;
    private final TaskQueue queue = new TaskQueue();
    private final List<WorkerSlot> slots = new CopyOnWriteArrayList<>();

    /** Virtual threads that wait on workers' sockets. They are never interrupted, which would close those sockets. */
    private final ExecutorService slotThreads =
            Executors.newThreadPerTaskExecutor(DaemonThreads.ofVirtual("tasks-slot"));

    private final ScheduledExecutorService watchdog =
            Executors.newSingleThreadScheduledExecutor(new DaemonThreads("tasks-watchdog"));

    LocalEngine(BroadcastManager manager, WorkerLauncher launcher, int maxAttempts) {
        this.manager = manager;
        this.launcher = launcher;
        this.maxAttempts = maxAttempts;
    }

    /** Not a constant, since looking up a logger is a large part of a worker's start-up time. */
    static System.Logger getLogger() {
        return System.getLogger("io.piececast.tasks");
    }

    /** Starts the workers concurrently and waits for them. If this throws, the caller closes the engine. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void start(int workerCount, Duration silenceTimeout) {
        try {
            while (slots.size() < workerCount) {
                slots.add(new WorkerSlot(launcher, queue, maxAttempts));
            }
            for (WorkerSlot slot : slots) {
                awaitReady(slot.getWorker());
                slotThreads.execute(slot::serve);
            }
        } catch (IOException e) {
            throw new TaskException("Cannot start a worker: " + e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TaskException("Interrupted while the workers started.", e);
        }
        long intervalMillis = WorkerMain.HEARTBEAT_INTERVAL_MILLIS;
        watchdog.scheduleWithFixedDelay(
                () -> slots.forEach(slot -> slot.checkTimeouts(silenceTimeout)),
                intervalMillis,
                intervalMillis,
                TimeUnit.MILLISECONDS);
    }

    @Override
    public void run(byte[] plan, List<byte[]> inputs, Outcomes outcomes) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        Job job = new Job(plan, inputs, outcomes);
        queue.add(job);
        try {
            job.await();
        } finally {
            queue.remove(job);
            slots.forEach(slot -> slot.cancelIfJobDone(slotThreads));
        }
    }

    @Override
    public BroadcastManager broadcasts() {
        return manager;
    }

    @Override
    public ClassLoader classLoader() {
        return launcher.loader();
    }

    @Override
    public void close() {
        queue.close();
        slots.forEach(WorkerSlot::close);
        watchdog.shutdownNow();
        slotThreads.shutdown();
        try (manager) {
            for (WorkerSlot slot : slots) {
                slot.getWorker().terminateAndDescribeExit();
            }
        } catch (InterruptedException e) {
            // Every worker's connection is closed, so each exits by itself.
            Thread.currentThread().interrupt();
        }
    }

    private static void awaitReady(WorkerProcess worker) throws IOException, InterruptedException {
        try {
            worker.awaitReady();
        } catch (IOException e) {
            throw new IOException(worker.terminateAndDescribeExit(), e);
        }
    }
}
