package io.piececast.table;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InvalidClassException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The types of a table's keys and values. It rejects an invalid entry with a message that names the key. Adding entries
 * may set its {@linkplain InferredType inferred types}, so a schema that is written to belongs to one new table.
 */
final class Schema<K, V> {
    private static final int MAX_KEY_TEXT_LENGTH = 200;

    private final DataType<K> key;
    private final DataType<V> value;
    /** The types that a received table came with, which may have components that this JVM's classes lack. */
    private final @Nullable StoredType receivedKey;

    private final @Nullable StoredType receivedValue;

    Schema(DataType<K> key, DataType<V> value) {
        this(key, value, null, null);
    }

    private Schema(
            DataType<K> key, DataType<V> value, @Nullable StoredType receivedKey, @Nullable StoredType receivedValue) {
        this.key = key;
        this.value = value;
        this.receivedKey = receivedKey;
        this.receivedValue = receivedValue;
    }

    /** Takes each type that is null from the entry. */
    static <K, V> Schema<K, V> inferFromEntry(
            @Nullable K key, @Nullable V value, @Nullable DataType<K> keyType, @Nullable DataType<V> valueType) {
        return new Schema<>(
                keyType != null ? keyType : TypeResolver.<K>fromInstance(EntryPart.KEY, requireKey(key)),
                valueType != null
                        ? valueType
                        : TypeResolver.<V>fromInstance(EntryPart.VALUE, requireValue(key, value)));
    }

    /** Uses a placeholder for each type that is null, for a table that has no entry to take it from. */
    @SuppressWarnings("unchecked") // No key or value of the placeholder is ever read.
    static <K, V> Schema<K, V> ofEmpty(@Nullable DataType<K> keyType, @Nullable DataType<V> valueType) {
        return new Schema<>(
                keyType != null ? keyType : (DataType<K>) StringType.INSTANCE,
                valueType != null ? valueType : (DataType<V>) StringType.INSTANCE);
    }

    /** Returns the schema that reads a table of these types with this JVM's classes. */
    static Schema<Object, Object> ofReceived(StoredType key, StoredType value) throws InvalidClassException {
        try {
            return new Schema<>(
                    TypeResolver.forReading(EntryPart.KEY, key.descriptor(), key.definitions()),
                    TypeResolver.forReading(EntryPart.VALUE, value.descriptor(), value.definitions()),
                    key,
                    value);
        } catch (IllegalArgumentException e) {
            throw new InvalidClassException(e.getMessage(), e);
        }
    }

    DataType<K> key() {
        return key;
    }

    DataType<V> value() {
        return value;
    }

    StoredType storedKey() {
        return receivedKey != null ? receivedKey : StoredType.of(key);
    }

    StoredType storedValue() {
        return receivedValue != null ? receivedValue : StoredType.of(value);
    }

    /** Returns a new schema for changes to a table of this one. Its layout differs if the classes have evolved. */
    Schema<K, V> forWriting() {
        StoredType keys = storedKey();
        StoredType values = storedValue();
        return new Schema<>(
                TypeResolver.<K>forWriting(EntryPart.KEY, keys.descriptor(), keys.definitions()),
                TypeResolver.<V>forWriting(EntryPart.VALUE, values.descriptor(), values.definitions()));
    }

    EntryLayout layout() {
        return new EntryLayout(key.encoding, value.encoding);
    }

    boolean hasLayoutOf(Schema<?, ?> other) {
        return storedKey().descriptor().equals(other.storedKey().descriptor())
                && storedValue().descriptor().equals(other.storedValue().descriptor());
    }

    @Override
    public String toString() {
        return storedKey().descriptor() + " to " + storedValue().descriptor();
    }

    /** Adds an entry. If it is rejected, the buffer is unchanged. */
    void add(EntryBuffer buffer, @Nullable K keyObject, @Nullable V valueObject) throws IOException {
        requireKey(keyObject);
        addEntry(buffer, keyObject, requireValue(keyObject, valueObject));
    }

    void addRemoval(EntryBuffer buffer, K keyObject) throws IOException {
        addEntry(buffer, keyObject, null);
    }

    K keyOf(EntryCursor entry) {
        return key.read(entry.bytes, entry.keyOffset, entry.keyLength);
    }

    V valueOf(EntryCursor entry) {
        return value.read(entry.bytes, entry.valueOffset, entry.valueLength);
    }

    RuntimeException newDuplicateKeyException(EntryCursor entry) {
        return new IllegalArgumentException("The key " + describeKey(keyOf(entry))
                + " was given twice. A table holds each key once; a BroadcastMultiTable holds many rows for a key.");
    }

    RuntimeException newTooManyRowsException(EntryCursor entry) {
        return new IllegalArgumentException(
                "The rows of the key " + describeKey(keyOf(entry)) + " take more than 1 GiB.");
    }

    static <K> K requireKey(@Nullable K key) {
        return requireNonNull(key, "A key is null, and a table holds no null key. Leave the entry out.");
    }

    static <V> V requireValue(@Nullable Object key, @Nullable V value) {
        if (value == null) {
            throw new NullPointerException("The value of the key " + describeKey(key)
                    + " is null, and a table holds no null value. Leave the entry out.");
        }
        return value;
    }

    static IllegalArgumentException newRejectedKeyException(@Nullable Object key, IllegalArgumentException cause) {
        return new IllegalArgumentException(
                "The key " + describeKey(key) + " cannot be stored: " + cause.getMessage(), cause);
    }

    /** A null value removes the key. */
    private void addEntry(EntryBuffer buffer, @Nullable K keyObject, @Nullable V valueObject) throws IOException {
        ByteSink out = buffer.startEntry();
        try {
            buffer.layout.key().put(out, key, key.requireInstance(requireNonNull(keyObject)));
        } catch (IllegalArgumentException e) {
            throw newRejectedKeyException(keyObject, e);
        }
        try {
            if (valueObject == null) {
                buffer.layout.value().putPrefix(out, FieldEncoding.ABSENT);
            } else {
                buffer.layout.value().put(out, value, value.requireInstance(valueObject));
            }
            buffer.commitEntry();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "The value of the key " + describeKey(keyObject) + " cannot be stored: " + e.getMessage(), e);
        }
    }

    private static String describeKey(@Nullable Object key) {
        String name = key instanceof byte[] bytes
                ? "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, MAX_KEY_TEXT_LENGTH))
                : String.valueOf(key);
        name = name.length() > MAX_KEY_TEXT_LENGTH ? name.substring(0, MAX_KEY_TEXT_LENGTH) + "..." : name;
        return key instanceof String ? '"' + name + '"' : name;
    }
}
