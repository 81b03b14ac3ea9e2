package io.piececast.table;

import java.util.AbstractCollection;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The parts of {@link Map} that follow from lookups and iteration, with arrays compared by content. */
abstract class ReadOnlyMap<K, V> implements Map<K, V> {
    static final String KRYO_ADVICE =
            "If a serializer such as Kryo is rebuilding one, broadcast the table by itself and"
                    + " send its handle, or register Kryo's JavaSerializer for BroadcastTable.";
    private static final int MAX_PRINTED_ENTRIES = 100;

    /** Java serialization requires this constructor. */
    ReadOnlyMap() {}

    abstract Schema<K, V> schema();

    abstract <T> Iterator<T> iterator(Function<EntryCursor, T> reader);

    @Override
    public boolean isEmpty() {
        return size() == 0;
    }

    @Override
    public V getOrDefault(@Nullable Object key, V defaultValue) {
        V value = get(key);
        return value != null ? value : defaultValue;
    }

    @Override
    public boolean containsValue(@Nullable Object candidate) {
        for (V value : values()) {
            if (schema().value().contentEquals(value, candidate)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Set<K> keySet() {
        return createView(
                schema()::keyOf,
                this::containsKey,
                key -> schema().key().contentKey(key).hashCode());
    }

    @Override
    public Collection<V> values() {
        return Collections.unmodifiableCollection(new AbstractCollection<V>() {
            @Override
            public Iterator<V> iterator() {
                return ReadOnlyMap.this.iterator(schema()::valueOf);
            }

            @Override
            public int size() {
                return ReadOnlyMap.this.size();
            }

            @Override
            public boolean contains(@Nullable Object value) {
                return containsValue(value);
            }
        });
    }

    @Override
    public Set<Entry<K, V>> entrySet() {
        Schema<K, V> schema = schema();
        return createView(
                entry -> new AbstractMap.SimpleImmutableEntry<>(schema.keyOf(entry), schema.valueOf(entry)),
                other -> other instanceof Entry<?, ?> entry && containsEntry(entry.getKey(), entry.getValue()),
                entry -> schema.key().contentKey(entry.getKey()).hashCode()
                        ^ schema.value().contentKey(entry.getValue()).hashCode());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this || (other instanceof Map<?, ?> map && entrySet().equals(map.entrySet()));
    }

    @Override
    public int hashCode() {
        return entrySet().hashCode();
    }

    /** Shows at most 100 entries, since a table may be larger than the heap. */
    @Override
    public String toString() {
        return entrySet().stream()
                .limit(MAX_PRINTED_ENTRIES)
                .map(Object::toString)
                .collect(Collectors.joining(", ", "{", size() > MAX_PRINTED_ENTRIES ? ", ...}" : "}"));
    }

    /** Kryo deserializes any map by creating an empty one and calling this. */
    @Override
    public V put(K key, V value) {
        throw new UnsupportedOperationException("A BroadcastTable cannot be changed. " + KRYO_ADVICE);
    }

    @Override
    public V remove(@Nullable Object key) {
        throw newImmutableException();
    }

    @Override
    public void putAll(Map<? extends K, ? extends V> entries) {
        throw newImmutableException();
    }

    @Override
    public void clear() {
        throw newImmutableException();
    }

    private static UnsupportedOperationException newImmutableException() {
        return new UnsupportedOperationException("A BroadcastTable cannot be changed. Build a new one.");
    }

    private boolean containsEntry(@Nullable Object key, @Nullable Object value) {
        V stored = get(key);
        return stored != null && schema().value().contentEquals(stored, value);
    }

    private <T> Set<T> createView(
            Function<EntryCursor, T> reader, Predicate<@Nullable Object> contains, ToIntFunction<T> hash) {
        return Collections.unmodifiableSet(new AbstractSet<T>() {
            @Override
            public Iterator<T> iterator() {
                return ReadOnlyMap.this.iterator(reader);
            }

            @Override
            public int size() {
                return ReadOnlyMap.this.size();
            }

            @Override
            public boolean contains(@Nullable Object element) {
                return contains.test(element);
            }

            @Override
            public int hashCode() {
                return stream().mapToInt(hash).sum();
            }
        });
    }
}
