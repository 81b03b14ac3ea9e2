package io.piececast.tasks;

import io.piececast.Broadcast;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One operator's execution over one partition, on a worker: its output, how much of it was read, and its accumulator
 * updates.
 */
final class OperatorExecution implements Iterator<Object> {
    private static final long COMPLETE = Long.MAX_VALUE;

    /**
     * The accumulator updates of one execution, as sent to the driver.
     *
     * @param progress increases with the amount of output that was read
     * @param updates by accumulator id
     */
    record ProgressReport(long progress, Map<Long, Object> updates) implements Serializable {
        boolean isComplete() {
            return progress == COMPLETE;
        }
    }

    private final List<Accumulator<?>> accumulators = new ArrayList<>();
    private Iterator<?> output = Collections.emptyIterator();
    private long elementsRead;
    private boolean lookedAhead;
    private boolean complete;

    /** Deserializes a new copy of the step's closure, and binds its accumulators to this execution. */
    void start(JobPlan.Step step, int n, Iterator<?> input, ClassLoader loader) {
        UnaryOperator<Object> binder = object -> {
            if (object instanceof Accumulator<?> accumulator) {
                accumulator.startExecution(loader);
                accumulators.add(accumulator);
            }
            return object;
        };
        Object closure =
                step.closure().length == 0 ? step.type() : JavaSerialization.read(step.closure(), loader, binder);
        if (closure instanceof Broadcast<?> closureBroadcast) {
            closure = JavaSerialization.read((byte[]) closureBroadcast.value(), loader, binder);
        }
        output = step.type().apply(closure, n, input);
    }

    @Override
    public boolean hasNext() {
        lookedAhead = true;
        complete = complete || !output.hasNext();
        return !complete;
    }

    @Override
    public Object next() {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("The task's thread was interrupted.");
        }
        Object element = output.next();
        lookedAhead = false;
        elementsRead++;
        return element;
    }

    /** Ends the execution. Returns null if the closure captures no accumulator. */
    @Nullable
    ProgressReport finish() {
        if (accumulators.isEmpty()) {
            return null;
        }
        Map<Long, Object> updates = new HashMap<>();
        for (Accumulator<?> accumulator : accumulators) {
            accumulator.finishExecution().ifPresent(update -> updates.put(accumulator.id(), update));
        }
        return new ProgressReport(complete ? COMPLETE : 2 * elementsRead + (lookedAhead ? 1 : 0), updates);
    }
}
