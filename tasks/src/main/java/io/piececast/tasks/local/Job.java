package io.piececast.tasks.local;

import static java.util.Objects.requireNonNull;

import io.piececast.tasks.Engine;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The tasks of one call of {@link Engine#run}. Safe to use from any thread. */
final class Job {
    /** One attempt at one task; {@code number} counts from 1. */
    record TaskAttempt(Job job, int taskIndex, int number) {
        byte[] input() {
            return job.inputs.get(taskIndex);
        }
    }

    private final byte[] plan;
    private final List<byte[]> inputs;
    private final Engine.Outcomes outcomes;
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private final AtomicInteger unfinishedCount;
    private final AtomicInteger nextTaskIndex = new AtomicInteger();

    Job(byte[] plan, List<byte[]> inputs, Engine.Outcomes outcomes) {
        this.plan = plan;
        this.inputs = inputs;
        this.outcomes = outcomes;
        this.unfinishedCount = new AtomicInteger(inputs.size());
        if (inputs.isEmpty()) {
            done.complete(true);
        }
    }

    byte[] plan() {
        return plan;
    }

    /** Returns the first attempt at the next task, or null if all have started or the job is done. */
    @Nullable
    TaskAttempt nextAttempt() {
        return hasUnstartedTask() ? new TaskAttempt(this, nextTaskIndex.getAndIncrement(), 1) : null;
    }

    boolean hasUnstartedTask() {
        return !isDone() && nextTaskIndex.get() < inputs.size();
    }

    boolean isDone() {
        return done.isDone();
    }

    void completeTask(int taskIndex, byte[] outcome) {
        try {
            outcomes.accept(taskIndex, outcome);
        } catch (RuntimeException e) {
            fail(e);
        }
        if (unfinishedCount.decrementAndGet() == 0) {
            done.complete(true);
        }
    }

    void fail(RuntimeException failure) {
        done.completeExceptionally(failure);
    }

    void await() throws InterruptedException {
        try {
            done.get();
        } catch (InterruptedException e) {
            done.cancel(false);
            throw e;
        } catch (ExecutionException e) {
            RuntimeException failure = (RuntimeException) requireNonNull(e.getCause());
            // The caller's stack trace identifies the action; that of a slot's thread does not.
            failure.fillInStackTrace();
            throw failure;
        }
    }
}
