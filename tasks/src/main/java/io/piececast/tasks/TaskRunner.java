package io.piececast.tasks;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/** The worker's side of an {@link Engine}. */
public final class TaskRunner {
    private TaskRunner() {}

    /**
     * Runs one task on this thread, with classes from its context class loader. Safe to call from many threads. What
     * the task throws is part of the outcome. An interrupt ends it at its next element.
     *
     * @param worker this JVM's name, for messages
     * @return the outcome to pass to {@link Engine.Outcomes} on the driver
     */
    public static byte[] run(byte[] plan, byte[] input, String worker) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        List<OperatorExecution> executions = new ArrayList<>();
        try {
            JobPlan decoded = JobPlan.decode(plan);
            Object[] partition = JavaSerialization.read(input, loader, UnaryOperator.identity());
            OperatorExecution upstream = new OperatorExecution();
            upstream.start(
                    new JobPlan.Step(OperatorType.COLLECT, new byte[0]),
                    0,
                    Arrays.asList(partition).iterator(),
                    loader);
            for (JobPlan.Step step : decoded.steps()) {
                OperatorExecution execution = new OperatorExecution();
                executions.add(execution);
                execution.start(step, decoded.n(), upstream, loader);
                upstream = execution;
            }
            return TaskResult.ofSuccess(upstream, executions, decoded.maxResultBytes());
        } catch (JavaSerialization.SizeLimitException e) {
            return TaskResult.ofSizeLimitExceeded();
        } catch (Throwable e) {
            return TaskResult.ofFailure(TaskFailure.of(
                    e instanceof OperatorType.CheckedExceptionWrapper ? requireNonNull(e.getCause()) : e, worker));
        } finally {
            executions.forEach(OperatorExecution::finish);
        }
    }
}
