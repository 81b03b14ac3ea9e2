package io.piececast;

/** When a broadcast ends, if it is not destroyed explicitly. */
public enum Lifetime {
    /** At its manager's {@code close}. The default, since a token may be in use where no collector can see it. */
    UNTIL_DESTROYED,
    /**
     * Also once its handle has been collected at the origin, unless {@link Broadcast#token()} was called there. For
     * engines, which must keep the handle reachable while a task may need it.
     */
    WHILE_REACHABLE
}
