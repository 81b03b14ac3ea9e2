package io.piececast.table;

import java.io.Serializable;

/**
 * Encodes and decodes keys of a type that a table does not support. It is called from many threads at once. It is sent
 * with the table, through the broadcast's serializer, so its class must be on every receiver.
 *
 * @param <K> the type of the keys
 */
public interface KeyCodec<K> extends Serializable {
    /** Returns the bytes of a key. A table compares these, so two keys must give equal bytes exactly if they are equal. */
    byte[] encode(K key);

    /** Returns the key that {@link #encode} gave these bytes for, never null. It may keep the array. */
    K decode(byte[] bytes);
}
