package io.piececast.table;

import io.piececast.StoreFullException;
import java.nio.file.Path;
import java.util.Map;

/**
 * Streams entries into a {@link BroadcastTable}, which may be larger than the heap. Not thread-safe.
 *
 * <p>The entries go to an unlinked temporary file, so nothing is left even if the JVM is killed. While {@link
 * io.piececast.BroadcastManager#allowsPlaintextOnDisk()} is false they go to memory off the heap instead.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class TableBuilder<K, V> implements AutoCloseable {
    final EntryWriter<K, V> writer;

    TableBuilder(DataType<K> keyType, DataType<V> valueType) {
        this.writer = new EntryWriter<>(new Schema<>(keyType, valueType));
    }

    /**
     * Puts the temporary files in this directory, and not in {@code java.io.tmpdir}.
     *
     * @throws IllegalArgumentException if it is not a directory
     * @throws IllegalStateException if there are entries already
     */
    public TableBuilder<K, V> directory(Path directory) {
        writer.setDirectory(directory);
        return this;
    }

    /**
     * Adds a copy of an entry. A rejected entry is not added, and the builder stays usable.
     *
     * @throws NullPointerException if the key or the value is null, naming the key
     * @throws IllegalArgumentException if it holds another type than earlier entries, or takes more than 1 GiB
     * @throws StoreFullException if there is not enough memory or disk space; the builder is then closed
     */
    public TableBuilder<K, V> put(K key, V value) {
        writer.add(key, value);
        return this;
    }

    /** Adds each entry, as {@link #put} does. */
    public TableBuilder<K, V> putAll(Map<? extends K, ? extends V> entries) {
        entries.forEach(this::put);
        return this;
    }

    /**
     * Returns the table, and closes this builder.
     *
     * @throws IllegalArgumentException if a key was put twice, naming it
     * @throws StoreFullException if there is not enough memory or disk space
     */
    public BroadcastTable<K, V> build() {
        return writer.build(false);
    }

    /** Frees the entries now if no table was built, and not at a later collection. Idempotent. */
    @Override
    public void close() {
        writer.close();
    }
}
