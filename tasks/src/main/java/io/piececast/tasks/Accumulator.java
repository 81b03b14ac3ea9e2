package io.piececast.tasks;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A value that tasks add to and only the driver reads. Capture it in a closure. Safe to use from any thread, a task's
 * own threads included.
 *
 * <p>The updates of one operator for one partition count exactly once, however often it is retried, duplicated or
 * computed again by another action. An execution that {@code take} ended early counts until one with more progress
 * replaces it. Updates are applied when their action succeeds, so a failed action adds nothing.
 *
 * @param <T> the type of the value
 */
public final class Accumulator<T> implements Serializable {
    private static final long serialVersionUID = 1;
    private static final AtomicLong NEXT_ID = new AtomicLong();

    private final long id = NEXT_ID.getAndIncrement();
    private final String name;
    private final byte[] zero;
    private final Closures.Combiner<T> merge;

    /** On the driver only. */
    private final transient @Nullable AccumulatorState<T> driverState;

    /** In a task's copy only, and only while that task runs. */
    private transient @Nullable ClassLoader executionLoader;

    private transient @Nullable T update;

    Accumulator(String name, T zero, Closures.Combiner<T> merge, ClassLoader loader) {
        this.name = requireNonNull(name, "name");
        String errorPrefix = "Accumulator '" + name + "' is not serializable";
        this.zero =
                SerializedValue.of(requireNonNull(zero, "zero"), errorPrefix).bytes();
        if (!SerializedValue.of(requireNonNull(merge, "merge"), errorPrefix)
                .accumulators()
                .isEmpty()) {
            throw new IllegalArgumentException("The merge of accumulator '" + name + "' captures an accumulator."
                    + " A merge runs any number of times, so add to that one in an operator's closure.");
        }
        this.merge = (left, right) -> requireNonNull(merge.apply(left, right), "An accumulator's merge returned null.");
        this.driverState = new AccumulatorState<>(newZero(loader), this.merge, loader);
    }

    /** Returns the name, which is used only in messages. */
    public String name() {
        return name;
    }

    /**
     * Merges {@code value} in. The driver may call this too.
     *
     * @throws IllegalStateException on a copy that no running task's closure captured, as one inside a broadcast
     */
    public void add(T value) {
        requireNonNull(value, "value");
        if (driverState != null) {
            driverState.add(value);
        } else {
            addToExecution(value);
        }
    }

    /**
     * Returns a copy of the value so far.
     *
     * @throws IllegalStateException anywhere but on the driver
     */
    public T value() {
        if (driverState == null) {
            throw new IllegalStateException("Only the driver can read accumulator '" + name + "': a task sees no other"
                    + " task's updates. Read it after the action, and capture or broadcast that value.");
        }
        return driverState.value();
    }

    @Override
    public String toString() {
        return "Accumulator(" + name + ")";
    }

    long id() {
        return id;
    }

    synchronized void startExecution(ClassLoader loader) {
        executionLoader = loader;
    }

    synchronized Optional<T> finishExecution() {
        executionLoader = null;
        return Optional.ofNullable(update);
    }

    @SuppressWarnings("unchecked") // The update comes from a copy of this accumulator.
    void applyUpdate(AccumulatorState.UpdateSource source, @Nullable Object executionUpdate, boolean complete) {
        requireNonNull(driverState).applyUpdate(source, (T) executionUpdate, complete);
    }

    /** Rejects a deserialized copy: it has no {@code driverState}, so a task's updates to it would be lost. */
    void requireOriginal() {
        if (driverState == null) {
            throw new IllegalArgumentException("This closure captures a deserialized copy of accumulator '" + name
                    + "', whose updates would be lost. Capture the one that the cluster returned.");
        }
    }

    private synchronized void addToExecution(T value) {
        if (executionLoader == null) {
            throw new IllegalStateException("This copy of accumulator '" + name + "' belongs to no running task, so the"
                    + " update would be lost. Capture the accumulator in the closure itself; do not pass it through a"
                    + " broadcast, an element or a static field.");
        }
        update = merge.apply(update != null ? update : newZero(executionLoader), value);
    }

    private T newZero(ClassLoader loader) {
        return JavaSerialization.read(zero, loader, UnaryOperator.identity());
    }
}
