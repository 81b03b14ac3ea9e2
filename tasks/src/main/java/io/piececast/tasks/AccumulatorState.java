package io.piececast.tasks;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An accumulator's value on the driver. Safe to use from any thread. */
final class AccumulatorState<T> {
    /** One operator's work on one partition. */
    record UpdateSource(long operatorId, int partition) {}

    private final Closures.Combiner<T> merge;
    private final ClassLoader loader;
    private T committed;

    /** Not merged into {@code committed}, since an execution with more progress replaces them. */
    private final Map<UpdateSource, T> partialUpdates = new LinkedHashMap<>();

    AccumulatorState(T zero, Closures.Combiner<T> merge, ClassLoader loader) {
        this.committed = zero;
        this.merge = merge;
        this.loader = loader;
    }

    synchronized void add(T value) {
        committed = merge.apply(committed, value);
    }

    synchronized void applyUpdate(UpdateSource source, @Nullable T update, boolean complete) {
        partialUpdates.remove(source);
        if (update != null && complete) {
            add(update);
        } else if (update != null) {
            partialUpdates.put(source, update);
        }
    }

    /** Merges copies, since a merge may change its first argument and the caller may change the result. */
    synchronized T value() {
        T value = copy(committed);
        for (T update : partialUpdates.values()) {
            value = merge.apply(value, copy(update));
        }
        return value;
    }

    private T copy(T value) {
        return JavaSerialization.read(
                SerializedValue.of(value, "Cannot copy an accumulator's value").bytes(),
                loader,
                UnaryOperator.identity());
    }
}
