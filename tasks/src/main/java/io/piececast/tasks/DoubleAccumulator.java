package io.piececast.tasks;

import java.io.Serializable;

/** A sum with the guarantees of an {@link Accumulator}. Partitions are added in order, so its rounding repeats. */
public final class DoubleAccumulator implements Serializable {
    private static final long serialVersionUID = 1;

    private final Accumulator<Double> sum;

    DoubleAccumulator(Accumulator<Double> sum) {
        this.sum = sum;
    }

    /** As {@link Accumulator#name()}. */
    public String name() {
        return sum.name();
    }

    /** As {@link Accumulator#add}. */
    public void add(double amount) {
        sum.add(amount);
    }

    /** As {@link Accumulator#value()}. */
    public double value() {
        return sum.value();
    }

    @Override
    public String toString() {
        return sum.toString();
    }
}
