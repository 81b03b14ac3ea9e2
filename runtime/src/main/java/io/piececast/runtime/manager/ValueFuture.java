package io.piececast.runtime.manager;

import io.piececast.Broadcast;
import io.piececast.runtime.concurrent.CallerLocks;
import io.piececast.spi.ValueCell;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The future of {@link Broadcast#valueAsync}, or a stage that depends on it. A static initializer that waits for it first
 * performs the load itself, as {@code value()} would: the library's thread may be waiting for that class.
 */
final class ValueFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final ValueCell cell;
    private final ClassLoader loader;

    private ValueFuture(ValueCell cell, ClassLoader loader) {
        this.cell = cell;
        this.loader = loader;
    }

    /** Returns a future that completes as {@code load} does. */
    static CompletableFuture<@Nullable Object> of(
            CompletableFuture<@Nullable Object> load, ValueCell cell, ClassLoader loader) {
        ValueFuture<@Nullable Object> completed = new ValueFuture<>(cell, loader);
        completed.complete(null);
        return completed.thenCompose(_ -> load);
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new ValueFuture<>(cell, loader);
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        loadIfInitializingClass();
        return super.get();
    }

    @Override
    public T join() {
        try {
            loadIfInitializingClass();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        return super.join();
    }

    private void loadIfInitializingClass() throws InterruptedException {
        try {
            if (!isDone() && CallerLocks.isInStaticInitializer()) {
                var _ = cell.awaitValue(loader);
            }
        } catch (ExecutionException _) {
            // This future fails with the same cause.
        }
    }
}
