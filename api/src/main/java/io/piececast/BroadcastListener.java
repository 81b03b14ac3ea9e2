package io.piececast;

/**
 * Receives a manager's events, in order and asynchronously, on one library thread. A listener that throws or is slow
 * affects no transfer, but new events are dropped while 10,000 are queued.
 */
public interface BroadcastListener {
    /** Called about ten times a second during a fetch, and once when it is done. */
    default void onProgress(FetchProgress progress) {}

    /** Called at each change in a broadcast's lifecycle. */
    default void onEvent(BroadcastEvent event) {}
}
