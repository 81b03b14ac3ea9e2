package io.piececast.table;

import static java.util.Objects.requireNonNull;

import io.piececast.Feed;
import io.piececast.FeedChange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Entries to put in a table and keys to remove from it, for {@link Feed#publishChange}. The last change to a key wins,
 * and removing an absent key does nothing. It is stored on the heap, retains the objects that it is given, and is not
 * thread-safe.
 *
 * <pre>{@code
 * feed.publishChange(new TableChanges<String, Long>().put("Oslo", 717_710L).remove("Atlantis"));
 * }</pre>
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class TableChanges<K, V> implements FeedChange<BroadcastTable<K, V>> {
    /** A null value removes the key. */
    private record Change<K, V>(K key, @Nullable V value) {}

    /** By the key's bytes, so that arrays are compared by content. */
    private final Map<ByteBuffer, Change<K, V>> changes = new LinkedHashMap<>();

    private final ByteSink keyBytes = ByteSink.forEntries();
    /** Without a codec, the first key sets it. */
    private @Nullable DataType<K> keyType;
    /** Null unless there is a codec. */
    private final @Nullable DataType<V> valueType;

    /** Starts with no change, for a table that needs no codec. */
    public TableChanges() {
        this.valueType = null;
    }

    /** Starts with no change, for a table whose values need {@code codec}. */
    public TableChanges(ValueCodec<V> codec) {
        this.valueType = CodecType.ofValues(codec);
    }

    /** Starts with no change, for a table whose keys need {@code codec}. */
    public TableChanges(KeyCodec<K> codec) {
        this(CodecType.ofKeys(codec), null);
    }

    /** Starts with no change, for a table whose keys and values need codecs. */
    public TableChanges(KeyCodec<K> keyCodec, ValueCodec<V> valueCodec) {
        this(CodecType.ofKeys(keyCodec), CodecType.ofValues(valueCodec));
    }

    TableChanges(@Nullable DataType<K> keyType, @Nullable DataType<V> valueType) {
        this.keyType = keyType;
        this.valueType = valueType;
    }

    /**
     * Adds an entry, or replaces its value.
     *
     * @throws NullPointerException if the key or the value is null
     * @throws IllegalArgumentException if the key's type is not one that a table holds, or differs from the first key's
     */
    public TableChanges<K, V> put(K key, V value) {
        return set(Schema.requireKey(key), Schema.requireValue(key, value));
    }

    /** Adds or replaces each entry, as {@link #put} does. */
    public TableChanges<K, V> putAll(Map<? extends K, ? extends V> entries) {
        entries.forEach(this::put);
        return this;
    }

    /**
     * Removes a key.
     *
     * @throws NullPointerException if it is null
     */
    public TableChanges<K, V> remove(K key) {
        return set(Schema.requireKey(key), null);
    }

    /** Returns the number of keys that change. */
    public int size() {
        return changes.size();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        if (!(other instanceof TableChanges<?, ?> that) || !changes.keySet().equals(that.changes.keySet())) {
            return false;
        }
        DataType<V> type = schema().value();
        return changes.entrySet().stream().allMatch(entry -> {
            V ownValue = entry.getValue().value();
            Object otherValue = requireNonNull(that.changes.get(entry.getKey())).value();
            if (ownValue == null) {
                return otherValue == null;
            }
            // Writing the value sets the inferred types, which tell where it has arrays.
            return type.tryWrite(ownValue, ByteSink.forEntries())
                    ? type.contentEquals(ownValue, otherValue)
                    : ownValue.equals(otherValue);
        });
    }

    @Override
    public int hashCode() {
        return changes.keySet().hashCode();
    }

    @Override
    public String toString() {
        return "TableChanges[" + size() + " keys]";
    }

    /** Returns the types of the first entry that is put. With none, the type of the values is a placeholder. */
    Schema<K, V> schema() {
        for (Change<K, V> change : changes.values()) {
            if (change.value() != null) {
                return Schema.inferFromEntry(change.key(), change.value(), keyType, valueType)
                        .forWriting();
            }
        }
        return Schema.ofEmpty(keyType, valueType).forWriting();
    }

    /** Returns these changes as bytes of the given types, which need not be {@link #schema()}. */
    TableDelta encode(Schema<K, V> schema) throws IOException {
        try (LayerBuilder layerBuilder = new LayerBuilder(schema.layout().ofChanges(), StorageTarget.HEAP)) {
            EntryBuffer buffer = layerBuilder.newBuffer();
            for (Change<K, V> change : changes.values()) {
                if (change.value() == null) {
                    schema.addRemoval(buffer, change.key());
                } else {
                    schema.add(buffer, change.key(), change.value());
                }
            }
            return new TableDelta(
                    schema, layerBuilder.finishWithDuplicateCheck(schema::newDuplicateKeyException), false);
        }
    }

    static <K, V> TableChanges<K, V> decode(Schema<K, V> schema, Layer.SlotCursor entries) {
        Schema<K, V> writable = schema.forWriting();
        TableChanges<K, V> decoded = new TableChanges<>(
                writable.key() instanceof CodecType ? writable.key() : null,
                writable.value() instanceof CodecType ? writable.value() : null);
        while (entries.next()) {
            decoded.set(schema.keyOf(entries), entries.isRemoval() ? null : schema.valueOf(entries));
        }
        return decoded;
    }

    private TableChanges<K, V> set(K key, @Nullable V value) {
        DataType<K> type = keyType != null ? keyType : TypeResolver.<K>fromInstance(EntryPart.KEY, key);
        keyBytes.length = 0;
        try {
            type.write(type.requireInstance(key), keyBytes);
        } catch (IllegalArgumentException e) {
            throw Schema.newRejectedKeyException(key, e);
        }
        keyType = type;
        changes.put(ByteBuffer.wrap(keyBytes.toArray()), new Change<>(key, value));
        return this;
    }
}
