package io.piececast.testkit;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A value of a job's own classes, which a {@link JobLoader} defines again. */
final class JobValue implements Supplier<List<Object>>, Serializable {
    private static final long serialVersionUID = 1;

    private enum Color {
        RED
    }

    private record Point(int x) implements Serializable {}

    private final int amount = Integer.parseInt("3");

    public JobValue() {}

    /** Returns a value of plain classes, and one that needs hooks; serializers often treat the two differently. */
    @Override
    public List<Object> get() {
        Supplier<Integer> lambda = (Supplier<Integer> & Serializable) () -> amount;
        return List.of(
                new ArrayList<>(List.of(this, Color.RED, new Point(1), new Point[0])),
                new ArrayList<>(List.of(this, Color.RED, new Point(1), lambda)));
    }
}
