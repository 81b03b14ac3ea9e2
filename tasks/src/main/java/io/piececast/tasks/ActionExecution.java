package io.piececast.tasks;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One action on the driver: its jobs, its total result size, and the accumulator updates to apply if it succeeds. */
final class ActionExecution {
    private final EngineCluster cluster;
    private final List<SerializedValue> partitions;
    private final List<Operator> operators;
    private final Map<Integer, List<OperatorExecution.@Nullable ProgressReport>> reportsByPartition =
            new LinkedHashMap<>();
    private long resultBytes;

    /**
     * Aborts a job from an engine's thread. The calling thread converts it, so that the user's stack trace is shown.
     */
    private static final class JobAbortedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        final int partition;
        final transient @Nullable TaskFailure failure;

        JobAbortedException(int partition, @Nullable TaskFailure failure) {
            super(null, null, false, false);
            this.partition = partition;
            this.failure = failure;
        }
    }

    ActionExecution(EngineCluster cluster, List<SerializedValue> partitions, List<Operator> operators) {
        this.cluster = cluster;
        this.partitions = partitions;
        this.operators = operators;
    }

    /** Runs a range of partitions as one job, and returns their elements in order. */
    @SuppressWarnings("unchecked") // The last operator determines the type.
    <R extends @Nullable Object> List<R> run(int fromPartition, int toPartition, int n) {
        try {
            byte[][] outcomes = runJob(fromPartition, toPartition, n);
            List<Object> elements = new ArrayList<>();
            for (int taskIndex = 0; taskIndex < outcomes.length; taskIndex++) {
                TaskResult outcome = TaskResult.decode(outcomes[taskIndex], operators.size(), cluster.classLoader());
                outcomes[taskIndex] = null;
                elements.addAll(outcome.elements());
                reportsByPartition.put(fromPartition + taskIndex, outcome.reports());
            }
            return (List<R>) elements;
        } finally {
            // The operators and partitions hold the job's broadcasts.
            Reference.reachabilityFence(this);
        }
    }

    /** Applies the updates to the accumulators, in partition order. */
    void commit() {
        reportsByPartition.forEach((partition, reports) -> {
            for (int index = 0; index < reports.size(); index++) {
                OperatorExecution.ProgressReport report = reports.get(index);
                if (report != null) {
                    operators.get(index).applyReport(partition, report);
                }
            }
        });
    }

    private byte[][] runJob(int fromPartition, int toPartition, int n) {
        Engine engine = cluster.engine();
        JobPlan plan = new JobPlan(
                operators.stream().map(Operator::toPlanStep).toList(),
                n,
                cluster.limits().result());
        List<SerializedValue> inputs = partitions.subList(fromPartition, toPartition);
        inputs.forEach(SerializedValue::requireLiveBroadcasts);
        byte[][] outcomes = new byte[inputs.size()][];
        try {
            engine.run(
                    plan.encode(),
                    inputs.stream().map(SerializedValue::bytes).toList(),
                    (taskIndex, outcome) -> acceptOutcome(outcomes, taskIndex, fromPartition + taskIndex, outcome));
        } catch (JobAbortedException abort) {
            throw toTaskException(abort);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TaskException("Interrupted while waiting for " + this + ". Its tasks were cancelled.", e);
        }
        synchronized (this) {
            // A copy, since a late duplicate must still find its index occupied.
            return outcomes.clone();
        }
    }

    private synchronized void acceptOutcome(byte[][] outcomes, int taskIndex, int partition, byte[] outcome) {
        if (outcomes[taskIndex] != null) {
            return;
        }
        TaskFailure failure = TaskResult.decodeFailure(outcome, cluster.classLoader());
        resultBytes += outcome.length;
        if (failure != null
                || TaskResult.isSizeLimitExceeded(outcome)
                || resultBytes > cluster.limits().result()) {
            throw new JobAbortedException(partition, failure);
        }
        outcomes[taskIndex] = outcome;
    }

    private TaskException toTaskException(JobAbortedException abort) {
        TaskFailure failure = abort.failure;
        if (failure == null) {
            return new ResultTooLargeException(toString(), cluster.limits().result());
        }
        return new TaskException(
                "Partition " + abort.partition + " of " + this + " failed on " + failure.worker() + ": "
                        + failure.snapshot(),
                failure.deserializeException(cluster.classLoader()));
    }

    @Override
    public String toString() {
        return operators.getLast().toString();
    }
}
