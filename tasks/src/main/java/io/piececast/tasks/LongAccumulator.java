package io.piececast.tasks;

import java.io.Serializable;

/** A sum of whole numbers, with the guarantees of an {@link Accumulator}. */
public final class LongAccumulator implements Serializable {
    private static final long serialVersionUID = 1;

    private final Accumulator<Long> sum;

    LongAccumulator(Accumulator<Long> sum) {
        this.sum = sum;
    }

    /** As {@link Accumulator#name()}. */
    public String name() {
        return sum.name();
    }

    /** As {@link Accumulator#add}. */
    public void add(long amount) {
        sum.add(amount);
    }

    /** As {@link Accumulator#value()}. */
    public long value() {
        return sum.value();
    }

    @Override
    public String toString() {
        return sum.toString();
    }
}
