package io.piececast.table;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@link BroadcastTable} with any number of rows for each key, in the order in which they were added. It supports the
 * same types, is broadcast, published and freed in the same way, and any number of threads read it.
 *
 * <pre>{@code
 * BroadcastMultiTable<Long, Order> orders = BroadcastMultiTable.copyOf(ordersByCustomer);
 * List<Order> rows = orders.get(42);
 * }</pre>
 *
 * @param <K> the type of the keys
 * @param <V> the type of the rows
 */
public final class BroadcastMultiTable<K, V> implements Serializable {
    private static final long serialVersionUID = 1;

    private final BroadcastTable<K, List<V>> lists;

    private BroadcastMultiTable(BroadcastTable<K, List<V>> lists) {
        this.lists = lists;
    }

    /**
     * Returns a table with the map's rows, whose types it takes from the first. A key with no rows is left out. It fails
     * as {@link BroadcastTable#copyOf(Map)} does. For a codec, use a builder.
     */
    public static <K, V> BroadcastMultiTable<K, V> copyOf(Map<? extends K, ? extends Iterable<? extends V>> map) {
        DataType<K> keyType = map.isEmpty()
                ? Schema.<K, V>ofEmpty(null, null).key()
                : TypeResolver.fromInstance(
                        EntryPart.KEY, Schema.requireKey(map.keySet().iterator().next()));
        try (MultiTableBuilder<K, V> builder = new MultiTableBuilder<>(keyType, null)) {
            map.forEach(builder::putAll);
            return builder.build();
        }
    }

    /**
     * Returns a builder. A primitive class stands for its boxed one.
     *
     * @throws IllegalArgumentException if a type is not one that a table holds
     */
    public static <K, V> MultiTableBuilder<K, V> builder(Class<K> keys, Class<V> rows) {
        return new MultiTableBuilder<>(TypeResolver.ofKeys(keys), TypeResolver.ofValues(rows));
    }

    /** As {@link #builder(Class, Class)}, with rows that a codec turns into bytes. */
    public static <K, V> MultiTableBuilder<K, V> builder(Class<K> keys, ValueCodec<V> rows) {
        return new MultiTableBuilder<>(TypeResolver.ofKeys(keys), CodecType.ofValues(rows));
    }

    /** As {@link #builder(Class, Class)}, with keys that a codec turns into bytes. */
    public static <K, V> MultiTableBuilder<K, V> builder(KeyCodec<K> keys, Class<V> rows) {
        return new MultiTableBuilder<>(CodecType.ofKeys(keys), TypeResolver.ofValues(rows));
    }

    /** As {@link #builder(Class, Class)}, with keys and rows that codecs turn into bytes. */
    public static <K, V> MultiTableBuilder<K, V> builder(KeyCodec<K> keys, ValueCodec<V> rows) {
        return new MultiTableBuilder<>(CodecType.ofKeys(keys), CodecType.ofValues(rows));
    }

    @SuppressWarnings("unchecked") // Its values are lists of rows.
    static <K, V> BroadcastMultiTable<K, V> wrap(BroadcastTable<K, ?> lists) {
        return new BroadcastMultiTable<>((BroadcastTable<K, List<V>>) lists);
    }

    /** Returns a new list of the key's rows, which is empty if the key is absent. */
    public List<V> get(@Nullable Object key) {
        return emptyIfNull(lists.get(key));
    }

    /** As {@link #get(Object)}, for an integral key that is not boxed. */
    public List<V> get(long key) {
        return emptyIfNull(lists.get(key));
    }

    /** Returns each key's rows, in the order of {@code keys}. It is faster than a {@link #get} for each. */
    public List<List<V>> getAll(Collection<? extends K> keys) {
        List<List<V>> results = new ArrayList<>(keys.size());
        for (List<V> rows : lists.getAll(keys)) {
            results.add(emptyIfNull(rows));
        }
        return results;
    }

    /** Returns whether the key has a row. */
    public boolean containsKey(@Nullable Object key) {
        return lists.containsKey(key);
    }

    /** As {@link #containsKey(Object)}, for an integral key. It allocates nothing. */
    public boolean containsKey(long key) {
        return lists.containsKey(key);
    }

    /** Returns the number of distinct keys. */
    public long keyCount() {
        return lists.longSize();
    }

    /** Returns a new cursor for one thread, which visits a key's rows without decoding them. */
    public TableCursor<K, V> cursor() {
        return TableCursor.overRows(lists);
    }

    /** Returns this table as a map from each key to its rows. The two share their memory. */
    public BroadcastTable<K, List<V>> asMap() {
        return lists;
    }

    /** As {@link BroadcastTable#release()}. */
    public void release() {
        lists.release();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BroadcastMultiTable<?, ?> that && lists.equals(that.lists);
    }

    @Override
    public int hashCode() {
        return lists.hashCode();
    }

    @Override
    public String toString() {
        return lists.toString();
    }

    private static <V> List<V> emptyIfNull(@Nullable List<V> rows) {
        return rows != null ? rows : new ArrayList<>();
    }
}
