package io.piececast;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A small handle to one large read-only value. Put it in a closure, or pass its {@link #token()}; it holds no data, and
 * a copy does nothing until it is used. Safe to use from any thread.
 *
 * <p>A deserialized handle uses the manager that created it if that is open in this JVM, and otherwise
 * {@link BroadcastManager#getDefault()}. Any holder of a handle can read and destroy the value.
 *
 * @param <T> the value's type
 */
public final class Broadcast<T extends @Nullable Object> implements Serializable {
    private static final long serialVersionUID = 1;

    // Kryo copies this field and calls no readObject, so the delegate may start as null.
    private final String token;

    private transient volatile RuntimeBridge.@Nullable BroadcastDelegate delegate;

    @SuppressWarnings("UnusedMethod") // For serializers that need a constructor.
    private Broadcast() {
        token = "";
    }

    Broadcast(String token, RuntimeBridge.BroadcastDelegate delegate) {
        this.token = token;
        this.delegate = delegate;
    }

    /** Returns this broadcast's number, which counts from 0 in each manager. */
    public long id() {
        return getDelegate().id();
    }

    /**
     * Returns the value, fetching and decoding it first if necessary. All threads of a manager that have the same
     * context class loader share one instance, so do not change it. Once it is loaded, this takes no lock. Safe to call
     * in a static initializer, and while holding a lock that the value's {@code readObject} needs.
     *
     * <p>A value that only handles refer to may be collected under memory pressure, and is then decoded again.
     *
     * @throws FetchException if it cannot be fetched; a later call tries again
     * @throws BroadcastDestroyedException after {@link #destroy}
     * @throws SerializationException if it cannot be deserialized here, as when a class is missing
     * @throws BroadcastException if this thread is interrupted while it waits; its flag stays set, and the fetch
     *     continues
     */
    @SuppressWarnings({"unchecked", "NullAway"}) // As with any deserialization, the caller guarantees the type.
    public T value() {
        return (T) getDelegate().value();
    }

    /**
     * Starts what {@link #value()} does, without waiting. The future fails as that would. Neither cancelling it nor a
     * callback that blocks affects the fetch or other callers.
     */
    @SuppressWarnings("unchecked")
    public CompletableFuture<T> valueAsync() {
        return (CompletableFuture<T>) (CompletableFuture<?>) getDelegate().valueAsync();
    }

    /** Returns false if this JVM knows that the broadcast has ended, or the manager is closed. Does no network I/O. */
    public boolean isValid() {
        return getDelegate().isValid();
    }

    /**
     * Returns this broadcast's entry of {@link BroadcastManager#broadcasts()}, without network I/O. It is empty if the
     * handle's manager has neither published nor fetched the value, if the broadcast has ended, or if the factory
     * reports no broadcasts.
     */
    public Optional<BroadcastInfo> info() {
        return getDelegate().info();
    }

    /** As {@code unpersist(false)}. */
    public void unpersist() {
        unpersist(false);
    }

    /**
     * Drops the receivers' copies; they fetch again on next use. Values that were already returned stay usable.
     *
     * @param blocking whether to wait until the live receivers have done so
     * @throws BroadcastDestroyedException after {@link #destroy}
     * @throws FetchException if it is blocking and the origin cannot be reached
     */
    public void unpersist(boolean blocking) {
        getDelegate().unpersist(blocking);
    }

    /** As {@code destroy(false)}. */
    public void destroy() {
        destroy(false);
    }

    /**
     * Drops every copy, the origin's too. Later use of any handle fails, and names this call site. Objects that
     * were already returned stay usable; a table may throw from now on, and files are deleted.
     *
     * @param blocking whether to wait until the live receivers have done so
     * @throws BroadcastDestroyedException if it was destroyed before
     * @throws FetchException if it is blocking and the origin cannot be reached
     */
    public void destroy(boolean blocking) {
        getDelegate().destroy(blocking);
    }

    /**
     * Returns this handle as one line of text, for {@link BroadcastManager#resolve}. It holds the broadcast's secret.
     * Called at the origin, it also keeps a {@link Lifetime#WHILE_REACHABLE} broadcast until it is destroyed.
     */
    public String token() {
        getDelegate().onTokenRead();
        return token;
    }

    /** Handles are equal if they refer to the same broadcast. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Broadcast<?> that && token.equals(that.token);
    }

    @Override
    public int hashCode() {
        return token.hashCode();
    }

    /** Returns the id, and never the secret. */
    @Override
    public String toString() {
        return "Broadcast(" + id() + ")";
    }

    private RuntimeBridge.BroadcastDelegate getDelegate() {
        RuntimeBridge.BroadcastDelegate current = delegate;
        if (current == null) {
            current = RuntimeBridge.getInstance().restoreBroadcast(token);
            delegate = current;
        }
        return current;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        getDelegate().onSerialize(this);
        out.defaultWriteObject();
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        getDelegate().onDeserialize();
    }
}
