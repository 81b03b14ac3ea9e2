package io.piececast.runtime.simulation;

/** The simulation's assertions. They are errors, so that the code under test does not take them for its own failures. */
public final class Invariants {
    private Invariants() {}

    public static void check(boolean condition, String violation) {
        if (!condition) {
            throw new AssertionError(violation);
        }
    }
}
