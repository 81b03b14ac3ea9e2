package io.piececast.feed.protocol;

/** A broadcast that holds a whole value or a change. Thread-safe. */
public interface FeedBroadcast {
    String getToken();

    /** Returns 0 under a factory that reports no sizes. */
    long getSizeBytes();

    /** Keeps it available to subscribers until a matching {@link #stopServing}. May block. */
    void startServing();

    /** May block. */
    void stopServing();
}
