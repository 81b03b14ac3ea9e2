package io.piececast.table;

import java.io.Serializable;

/**
 * Encodes and decodes values of a type that a table does not support. It is called from many threads at once. It is
 * sent with the table, through the broadcast's serializer, so its class must be on every receiver.
 *
 * @param <V> the type of the values
 */
public interface ValueCodec<V> extends Serializable {
    /** Returns the bytes of a value. Equal values should give equal bytes, or a feed sends them again as changed. */
    byte[] encode(V value);

    /** Returns the value that {@link #encode} gave these bytes for, never null. It may keep the array. */
    V decode(byte[] bytes);
}
