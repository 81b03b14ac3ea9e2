package io.piececast.benchmarks;

import java.util.Locale;

/** The state of the JVMs in which a sample is taken. */
public enum Phase {
    /** New JVMs that have broadcast nothing. */
    FIRST,
    /** JVMs that have made one broadcast. */
    SECOND,
    /** JVMs that have run the warm-ups. */
    WARM;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
