package io.piececast.tasks.local;

import io.piececast.tasks.TaskException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tasks that wait for a worker. Retries go first, then jobs in round-robin order. Thread-safe. */
final class TaskQueue {
    private final Set<Job> activeJobs = new HashSet<>();
    private final Deque<Job> roundRobin = new ArrayDeque<>();
    private final Deque<Job.TaskAttempt> retries = new ArrayDeque<>();
    private boolean closed;

    synchronized void add(Job job) {
        activeJobs.add(job);
        roundRobin.add(job);
        if (closed) {
            close();
        }
        notifyAll();
    }

    synchronized void remove(Job job) {
        activeJobs.remove(job);
        roundRobin.remove(job);
        retries.removeIf(attempt -> attempt.job() == job);
    }

    synchronized void retry(Job.TaskAttempt attempt) {
        retries.add(attempt);
        notifyAll();
    }

    /** Waits for a task. Returns null once this is closed. */
    synchronized Job.@Nullable TaskAttempt take() throws InterruptedException {
        while (!closed) {
            if (retries.isEmpty() && roundRobin.isEmpty()) {
                wait();
                continue;
            }
            Job.TaskAttempt attempt = retries.isEmpty() ? pollRoundRobin() : retries.remove();
            if (attempt != null && !attempt.job().isDone()) {
                return attempt;
            }
        }
        return null;
    }

    synchronized void close() {
        closed = true;
        activeJobs.forEach(job -> job.fail(new TaskException("The cluster was closed while this job was running.")));
        notifyAll();
    }

    private Job.@Nullable TaskAttempt pollRoundRobin() {
        Job job = roundRobin.remove();
        Job.TaskAttempt attempt = job.nextAttempt();
        if (job.hasUnstartedTask()) {
            roundRobin.add(job);
        }
        return attempt;
    }
}
