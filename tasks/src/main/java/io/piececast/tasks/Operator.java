package io.piececast.tasks;

import io.piececast.Broadcast;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One call of a {@link Dataset} method, on the driver. It applies each partition's accumulator updates exactly once.
 */
final class Operator {
    private static final AtomicLong NEXT_ID = new AtomicLong();

    private final long id = NEXT_ID.getAndIncrement();
    private final OperatorType type;
    private final String callSite;
    private final SerializedValue closure;
    private final @Nullable Broadcast<byte[]> closureBroadcast;
    private final Map<Integer, Long> appliedProgress = new HashMap<>();

    /** If {@code closureBroadcast} is not null, {@code closure} holds its serialized handle. */
    Operator(
            OperatorType type, String callSite, SerializedValue closure, @Nullable Broadcast<byte[]> closureBroadcast) {
        this.type = type;
        this.callSite = callSite;
        this.closure = closure;
        this.closureBroadcast = closureBroadcast;
    }

    JobPlan.Step toPlanStep() {
        closure.requireLiveBroadcasts();
        return new JobPlan.Step(type, closure.bytes());
    }

    /** Applies the updates of an execution over {@code partition}, replacing those of one with less progress. */
    synchronized void applyReport(int partition, OperatorExecution.ProgressReport report) {
        if (report.progress() <= appliedProgress.getOrDefault(partition, -1L)) {
            return;
        }
        appliedProgress.put(partition, report.progress());
        for (Accumulator<?> accumulator : closure.accumulators()) {
            accumulator.applyUpdate(
                    new AccumulatorState.UpdateSource(id, partition),
                    report.updates().get(accumulator.id()),
                    report.isComplete());
        }
    }

    /** Runs a copy of the closure on the driver, whose accumulators it updates directly. */
    @SuppressWarnings("unchecked") // Only operators that preserve the element type run here.
    <T extends @Nullable Object> List<T> runOnDriver(List<T> elements, int n, ClassLoader loader) {
        Object copy = JavaSerialization.read(
                closureBroadcast == null ? closure.bytes() : closureBroadcast.value(),
                loader,
                this::resolveAccumulator);
        List<T> results = new ArrayList<>();
        ((Iterator<T>) type.apply(copy, n, elements.iterator())).forEachRemaining(results::add);
        return results;
    }

    private Object resolveAccumulator(Object object) {
        if (object instanceof Accumulator<?> copy) {
            for (Accumulator<?> accumulator : closure.accumulators()) {
                if (accumulator.id() == copy.id()) {
                    return accumulator;
                }
            }
        }
        return object;
    }

    @Override
    public String toString() {
        return type + " at " + callSite;
    }
}
