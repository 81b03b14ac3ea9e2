package io.piececast.spi.support;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * A resource that is freed when its last reference is released. The creator holds the first reference. Thread-safe and
 * lock-free.
 */
public abstract class RefCounted {
    private final AtomicInteger referenceCount = new AtomicInteger(1);

    /** Starts with a reference count of 1. */
    protected RefCounted() {}

    /** Frees the resource. Runs once, on the thread of the last {@link #release}. */
    protected abstract void free();

    /** Adds a reference, or returns false if the resource has been freed. */
    public final boolean tryRetain() {
        for (int count; (count = referenceCount.get()) > 0; ) {
            if (referenceCount.compareAndSet(count, count + 1)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Adds a reference, for a caller that knows that another one is held.
     *
     * @throws IllegalStateException if the resource has been freed
     */
    public final void retain() {
        if (!tryRetain()) {
            throw newFreedException("retain");
        }
    }

    /**
     * Removes a reference, and frees the resource if it was the last.
     *
     * @throws IllegalStateException if the resource has been freed
     */
    public final void release() {
        int count = referenceCount.decrementAndGet();
        if (count == 0) {
            free();
        } else if (count < 0) {
            throw newFreedException("release");
        }
    }

    private IllegalStateException newFreedException(String operation) {
        return new IllegalStateException(
                "Cannot " + operation + " " + getClass().getName() + ": its reference count is 0");
    }
}
