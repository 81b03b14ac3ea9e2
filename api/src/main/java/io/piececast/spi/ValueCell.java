package io.piececast.spi;

import io.piececast.BroadcastException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A handle's access to its value. A handle keeps its cell for as long as it lives, so a factory can tell from a cell's
 * reachability whether the value is still needed. Safe to call from any thread.
 */
public interface ValueCell {
    /**
     * Starts to load the value, or joins the load in progress, without blocking. All callers in one manager with the same
     * loader get the same instance. The future fails with a {@link BroadcastException}; a later call then tries again.
     * Callers never complete or cancel it. It should already be complete when the value is loaded, since each
     * {@code value()} calls this.
     */
    CompletableFuture<@Nullable Object> load(ClassLoader loader);

    /**
     * Implements {@code value()}: waits for {@link #load}. A factory that decodes on its own threads should
     * override this to decode on the calling thread where needed, since a caller in a static initializer blocks every
     * other thread that uses that class.
     */
    default @Nullable Object awaitValue(ClassLoader loader) throws InterruptedException, ExecutionException {
        return load(loader).get();
    }
}
