package io.piececast.tasks.local;

import io.piececast.config.Units;
import io.piececast.tasks.TaskException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs queued tasks on one worker, and replaces a dead worker when the next task needs it. */
final class WorkerSlot {
    private static final long CANCEL_TIMEOUT_HEARTBEATS = 3000 / WorkerMain.HEARTBEAT_INTERVAL_MILLIS;

    private final WorkerLauncher launcher;
    private final TaskQueue queue;
    private final int maxAttempts;

    private WorkerProcess worker;
    private @Nullable Job job;
    private long taskNumber;
    private boolean cancelling;
    private long heartbeatsSinceCancel;
    private boolean closed;

    WorkerSlot(WorkerLauncher launcher, TaskQueue queue, int maxAttempts) throws IOException {
        this.launcher = launcher;
        this.queue = queue;
        this.maxAttempts = maxAttempts;
        this.worker = launcher.launch();
    }

    synchronized WorkerProcess getWorker() {
        return worker;
    }

    /** Runs tasks until the queue is closed. */
    void serve() {
        try {
            while (runNextTask()) {
                // No variable here keeps a finished job's inputs alive.
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Interrupts the running task if its job is done. */
    synchronized void cancelIfJobDone(Executor executor) {
        if (job != null && job.isDone() && !cancelling && !closed) {
            cancelling = true;
            WorkerProcess busyWorker = worker;
            long number = taskNumber;
            executor.execute(() -> busyWorker.cancel(number));
        }
    }

    /**
     * Called once per heartbeat interval. Intervals are counted, not timed, so suspending the machine kills no worker.
     */
    synchronized void checkTimeouts(Duration silenceTimeout) {
        if (job == null) {
            return;
        }
        if (worker.incrementMissedHeartbeats() > silenceTimeout.toMillis() / WorkerMain.HEARTBEAT_INTERVAL_MILLIS) {
            worker.kill("was silent for " + Units.formatDuration(silenceTimeout));
        } else if (cancelling && ++heartbeatsSinceCancel > CANCEL_TIMEOUT_HEARTBEATS) {
            worker.kill("did not stop a cancelled task");
        }
    }

    synchronized void close() {
        closed = true;
        worker.requestExit();
    }

    private boolean runNextTask() throws InterruptedException {
        Job.TaskAttempt attempt = queue.take();
        if (attempt == null) {
            return false;
        }
        try {
            run(attempt);
        } catch (IOException e) {
            handleWorkerLoss(attempt, e);
        } catch (RuntimeException | Error e) {
            // For example, no heap for the result. Its remaining bytes are still in the socket, so the connection is
            // unusable.
            getWorker().kill("sent a result that the driver could not process");
            attempt.job().fail(new TaskException("The driver failed while it ran a task: " + e, e));
        }
        return true;
    }

    private void run(Job.TaskAttempt attempt) throws IOException, InterruptedException {
        if (!getWorker().isAlive()) {
            getWorker().terminateAndDescribeExit();
            replaceWorker().awaitReady();
        }
        byte[] result;
        try {
            long number = beginTask(attempt.job());
            // A job that ended before beginTask() could not cancel this task.
            if (attempt.job().isDone()) {
                return;
            }
            result = getWorker().runTask(number, attempt.job().plan(), attempt.input());
        } finally {
            endTask();
        }
        getWorker().awaitOutput();
        attempt.job().completeTask(attempt.taskIndex(), result);
    }

    private synchronized WorkerProcess replaceWorker() throws IOException {
        if (closed) {
            throw new IOException("The cluster is closed.");
        }
        worker = launcher.launch();
        return worker;
    }

    private synchronized long beginTask(Job started) {
        job = started;
        cancelling = false;
        heartbeatsSinceCancel = 0;
        return ++taskNumber;
    }

    private synchronized void endTask() {
        job = null;
    }

    private void handleWorkerLoss(Job.TaskAttempt attempt, IOException cause) throws InterruptedException {
        String exitDescription = getWorker().terminateAndDescribeExit();
        if (attempt.job().isDone()) {
            return;
        }
        if (attempt.number() < maxAttempts) {
            LocalEngine.getLogger()
                    .log(System.Logger.Level.WARNING, "A task lost its worker and will run again: " + exitDescription);
            queue.retry(new Job.TaskAttempt(attempt.job(), attempt.taskIndex(), attempt.number() + 1));
        } else {
            attempt.job()
                    .fail(new TaskException(
                            "Task " + attempt.taskIndex() + " lost its worker in each of " + maxAttempts
                                    + " attempts. Look for"
                                    + " System.exit, a crash in native code or a lack of memory. The last time, "
                                    + exitDescription,
                            cause));
        }
    }
}
