package io.piececast.table;

import io.piececast.StoreFullException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Streams rows into a {@link BroadcastMultiTable}, in any order of keys. It stores them as a {@link TableBuilder} does.
 * Not thread-safe.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the rows
 */
public final class MultiTableBuilder<K, V> implements AutoCloseable {
    private final EntryWriter<K, List<V>> writer;

    /** If {@code rowType} is null, the first row sets it. */
    MultiTableBuilder(DataType<K> keyType, @Nullable DataType<V> rowType) {
        this.writer = new EntryWriter<>(new Schema<>(keyType, TypeResolver.ofRows(rowType)));
    }

    /** As {@link TableBuilder#directory}. */
    public MultiTableBuilder<K, V> directory(Path directory) {
        writer.setDirectory(directory);
        return this;
    }

    /** Adds a copy of a row after the key's earlier rows. It fails as {@link TableBuilder#put} does. */
    public MultiTableBuilder<K, V> put(K key, V row) {
        writer.add(key, List.of(Schema.requireValue(key, row)));
        return this;
    }

    /** Adds each row, as {@link #put} does. */
    public MultiTableBuilder<K, V> putAll(K key, Iterable<? extends V> rows) {
        for (V row : Schema.requireValue(key, rows)) {
            put(key, row);
        }
        return this;
    }

    /**
     * Returns the table, and closes this builder.
     *
     * @throws IllegalArgumentException if the rows of one key take more than 1 GiB, naming it
     * @throws StoreFullException if there is not enough memory or disk space
     */
    public BroadcastMultiTable<K, V> build() {
        return BroadcastMultiTable.wrap(writer.build(true));
    }

    /** Frees the rows now if no table was built, and not at a later collection. Idempotent. */
    @Override
    public void close() {
        writer.close();
    }
}
