package io.piececast.tasks;

import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A list with the guarantees of an {@link Accumulator}. Within one action, elements come in the order of the partitions.
 *
 * @param <T> the type of the elements
 */
public final class CollectionAccumulator<T extends @Nullable Object> implements Serializable {
    private static final long serialVersionUID = 1;

    private final Accumulator<List<T>> elements;

    CollectionAccumulator(Accumulator<List<T>> elements) {
        this.elements = elements;
    }

    /** As {@link Accumulator#name()}. */
    public String name() {
        return elements.name();
    }

    /** As {@link Accumulator#add}. The element may be null. It is sent when the task ends, so do not change it. */
    public void add(T element) {
        elements.add(Collections.singletonList(element));
    }

    /** As {@link Accumulator#value()}. */
    public List<T> value() {
        return elements.value();
    }

    @Override
    public String toString() {
        return elements.toString();
    }

    static <T extends @Nullable Object> List<T> append(List<T> list, List<T> more) {
        list.addAll(more);
        return list;
    }
}
