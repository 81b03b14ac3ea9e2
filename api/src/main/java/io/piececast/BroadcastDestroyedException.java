package io.piececast;

/** A broadcast was used after it was destroyed. The message says where it was destroyed. */
public final class BroadcastDestroyedException extends BroadcastException {
    private static final long serialVersionUID = 1;

    /** Takes the call site of the {@code destroy}, or of the origin's {@code close}. */
    public BroadcastDestroyedException(long id, String callSite) {
        super("Broadcast " + id + " was destroyed at " + callSite
                + ". Broadcast the value again, or use unpersist() to free copies that may be needed later.");
    }
}
