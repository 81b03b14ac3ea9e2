package io.piececast.table;

import io.piececast.BroadcastException;
import org.jspecify.annotations.Nullable;

/**
 * One table's reference to its layers, which other versions may share. Lookups hold no reference: if the memory is
 * freed during one, the JVM throws {@link IllegalStateException}, which {@link #translate} converts. Thread-safe.
 */
final class TableHandle {
    private final LayeredEntries layers;
    private volatile @Nullable String closeReason;

    /** Takes over one reference to {@code layers}. */
    TableHandle(LayeredEntries layers) {
        this.layers = layers;
    }

    /** Throws {@link BroadcastException} once closed, also while another version keeps the memory. */
    void checkOpen() {
        if (closeReason != null) {
            throw createClosedException(null);
        }
    }

    /** Returns what to throw for a failed read. While the table is open, the failure came from the user's code. */
    RuntimeException translate(IllegalStateException failure) {
        return closeReason == null ? failure : createClosedException(failure);
    }

    /** Returns the layers with a new reference, which the caller must release. */
    synchronized LayeredEntries retain() {
        checkOpen();
        return layers.retain();
    }

    /** Releases the table's reference. Idempotent. */
    void close(String reason) {
        synchronized (this) {
            if (closeReason != null) {
                return;
            }
            closeReason = reason;
        }
        layers.release();
    }

    private BroadcastException createClosedException(@Nullable Throwable cause) {
        return new BroadcastException("This table can no longer be read: " + closeReason, cause);
    }
}
