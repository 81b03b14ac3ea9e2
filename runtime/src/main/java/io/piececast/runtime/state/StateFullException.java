package io.piececast.runtime.state;

import java.io.IOException;

/** A write would exceed {@code piececast.state.disk}, even after evicting what may be evicted. */
public final class StateFullException extends IOException {
    private static final long serialVersionUID = 1;

    StateFullException(long limitBytes) {
        super("it does not fit into the " + limitBytes + " bytes that " + StateKeys.DISK + " allows");
    }
}
