package io.piececast.table;

import io.piececast.Feed;
import io.piececast.FeedChange;
import java.util.ArrayList;
import java.util.List;

/**
 * Keys of a {@link BroadcastMultiTable} whose rows are replaced or removed, for {@link Feed#publishChange}. It is
 * otherwise as {@link TableChanges}, and is not thread-safe.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the rows
 */
public final class MultiTableChanges<K, V> implements FeedChange<BroadcastMultiTable<K, V>> {
    final TableChanges<K, List<V>> listChanges;

    /** Starts with no change, for a table that needs no codec. */
    public MultiTableChanges() {
        this.listChanges = new TableChanges<>();
    }

    /** Starts with no change, for a table whose rows need a codec. */
    public MultiTableChanges(ValueCodec<V> rows) {
        this.listChanges = new TableChanges<>(null, TypeResolver.ofRows(CodecType.ofValues(rows)));
    }

    /** Starts with no change, for a table whose keys need a codec. */
    public MultiTableChanges(KeyCodec<K> keys) {
        this.listChanges = new TableChanges<>(keys);
    }

    /** Starts with no change, for a table whose keys and rows need codecs. */
    public MultiTableChanges(KeyCodec<K> keys, ValueCodec<V> rows) {
        this.listChanges = new TableChanges<>(CodecType.ofKeys(keys), TypeResolver.ofRows(CodecType.ofValues(rows)));
    }

    /**
     * Replaces all rows of a key. With no rows, it removes the key.
     *
     * @throws NullPointerException if the key or a row is null
     */
    public MultiTableChanges<K, V> replace(K key, Iterable<? extends V> rows) {
        List<V> copy = new ArrayList<>();
        for (V row : Schema.requireValue(key, rows)) {
            copy.add(Schema.requireValue(key, row));
        }
        if (copy.isEmpty()) {
            return remove(key);
        }
        listChanges.put(key, copy);
        return this;
    }

    /**
     * Removes a key with all its rows.
     *
     * @throws NullPointerException if it is null
     */
    public MultiTableChanges<K, V> remove(K key) {
        listChanges.remove(key);
        return this;
    }

    /** Returns the number of keys that change. */
    public int size() {
        return listChanges.size();
    }

    @Override
    public String toString() {
        return "MultiTableChanges[" + size() + " keys]";
    }
}
