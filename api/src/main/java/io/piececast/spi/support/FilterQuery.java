package io.piececast.spi.support;

import io.piececast.spi.Serializer;
import java.io.ObjectInputFilter;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import org.jspecify.annotations.Nullable;

/** The arguments with which a {@link Serializer} calls a filter. As in the JDK's streams, the root has depth 1. */
public record FilterQuery(
        @Nullable Class<?> serialClass, long arrayLength, long depth, long references, long streamBytes)
        implements ObjectInputFilter.FilterInfo {
    private static final float LOAD_FACTOR = 0.75f;
    private static final int MIN_MAP_CAPACITY = 16;
    private static final int MAX_TABLE_CAPACITY = 1 << 30;

    /**
     * Returns the length of the array that JDK serialization allocates, and reports to the filter, for a collection or a
     * map of {@code size} elements. A hash table with that initial capacity iterates in the order of the JDK's copy.
     */
    public static int getBackingArrayLength(Class<?> collectionType, int size) {
        if (HashMap.class.isAssignableFrom(collectionType)) {
            return size == 0 ? 0 : roundUpCapacity(Math.max(MIN_MAP_CAPACITY, Math.ceil(size / (double) LOAD_FACTOR)));
        }
        if (HashSet.class.isAssignableFrom(collectionType)) {
            // HashSet.readObject computes this in float, and rounds down.
            return roundUpCapacity(size * (1 / LOAD_FACTOR));
        }
        return collectionType == ArrayDeque.class ? size + 1 : size;
    }

    /** Returns whether {@code filter} rejects this query. As in the JDK's streams, a null status is a rejection. */
    public boolean isRejectedBy(ObjectInputFilter filter) {
        ObjectInputFilter.Status status = filter.checkInput(this);
        return status == null || status == ObjectInputFilter.Status.REJECTED;
    }

    private static int roundUpCapacity(double capacity) {
        int bounded = (int) Math.min(capacity, MAX_TABLE_CAPACITY);
        return bounded <= 1 ? 1 : Integer.highestOneBit(bounded - 1) << 1;
    }
}
