package io.piececast.table;

import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Finds keys a batch at a time, so that their cache misses overlap. Not thread-safe. */
final class BatchLookup {
    static final int MAX_KEYS = 64;

    /** The address of each key of the last batch, or {@link Address#NONE}. */
    final long[] addresses;

    private final LayeredEntries layers;
    private final long[] hashes;

    /** {@code keyCount} keeps the arrays for a few keys small. */
    BatchLookup(LayeredEntries layers, int keyCount) {
        this.layers = layers;
        this.addresses = new long[Math.clamp(keyCount, 1, MAX_KEYS)];
        this.hashes = new long[addresses.length];
    }

    /** Finds the batch of keys that starts at {@code start}, and returns its size. */
    int findNext(long[] keys, int start, @Nullable Scalar keyScalar) {
        int count = Math.min(hashes.length, keys.length - start);
        Layer base = layers.base();
        for (int i = 0; i < count; i++) {
            hashes[i] = base.hashWord(keys[start + i]);
        }
        base.prefetch(hashes, addresses, count);
        for (int i = 0; i < count; i++) {
            long key = keys[start + i];
            addresses[i] = ScalarType.isInRange(keyScalar, key) ? layers.find(hashes[i], key) : Address.NONE;
        }
        return count;
    }

    /** Finds the next batch of {@code keys}, and returns its size. */
    int findNext(Iterator<?> keys, DataType<?> keyType) {
        byte[][] encodedKeys = new byte[hashes.length][];
        Layer base = layers.base();
        int count = 0;
        for (; count < hashes.length && keys.hasNext(); count++) {
            byte[] key = keyType.tryEncode(keys.next());
            if (key != null) {
                encodedKeys[count] = key;
                hashes[count] = base.hash.of(key, 0, key.length);
            }
        }
        base.prefetch(hashes, addresses, count);
        for (int i = 0; i < count; i++) {
            byte[] key = encodedKeys[i];
            addresses[i] = key == null ? Address.NONE : layers.find(hashes[i], key, 0, key.length);
        }
        return count;
    }
}
