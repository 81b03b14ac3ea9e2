package io.piececast.core.swarm.protocol;

import java.util.concurrent.CompletableFuture;

/** Holds a broadcast's decoded value. Called under the protocol lock, so it must not block or call the node. */
public interface ValueOwner {
    /** Releases the value, which may be loaded again. */
    void dropValue();

    /** Releases the value permanently. */
    void destroyValue(String callSite);

    /** Returns whether files outlive a {@link #dropValue}, so that this receiver must still be told of a destroy. */
    boolean hasFiles();

    /** Runs blocking cleanup on another thread. */
    void scheduleCleanup(Runnable task);

    /** Completes when the cleanup that was scheduled so far, and the deletion of dropped files, have ended. */
    CompletableFuture<Void> getCleanupFuture();

    /** Returns whether a handle in this JVM may still read the value. */
    boolean isReferenced();
}
