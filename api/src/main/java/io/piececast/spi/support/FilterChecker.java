package io.piececast.spi.support;

import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls a deserialization filter as the JDK's object stream would, for a serializer that reads one value in another
 * encoding. The root has depth 1. A rejection is an {@link InvalidClassException} that names the class. Not thread-safe.
 */
public final class FilterChecker {
    private final @Nullable ObjectInputFilter filter;
    private final LongSupplier streamBytes;
    private final Set<Class<?>> checkedClasses = new HashSet<>();
    private long referenceCount;

    /**
     * Creates a checker for one value.
     *
     * @param filter null to check only {@link HeapLimit}
     * @param streamBytes supplies the number of bytes that have been decoded
     */
    public FilterChecker(@Nullable ObjectInputFilter filter, LongSupplier streamBytes) {
        this.filter = filter;
        this.streamBytes = streamBytes;
    }

    /** Returns the exception for a rejection of {@code type}, or for an exceeded limit if it is null. */
    public static InvalidClassException createRejection(@Nullable Class<?> type) {
        return new InvalidClassException(
                type == null ? "the value's size or depth" : type.getTypeName(),
                "rejected by the deserialization filter");
    }

    /** Returns whether there is a filter. */
    public boolean hasFilter() {
        return filter != null;
    }

    /** Counts one reference toward {@code maxrefs}. Nulls, strings and back references count too. */
    public void countReference() {
        referenceCount++;
    }

    /** Checks only the limits, as the JDK does for a back reference. */
    public void checkLimits(long depth) throws InvalidClassException {
        check(null, -1, depth);
    }

    /**
     * Checks an instance of {@code type}. The first one shows the filter its class, and each serializable superclass one
     * level deeper. For later ones, and for strings, only the limits are checked.
     */
    public void checkClass(Class<?> type, long depth) throws InvalidClassException {
        if (filter == null) {
            return;
        }
        boolean isFirst = type != String.class && checkedClasses.add(type);
        check(isFirst ? type : null, -1, depth);
        Class<?> superclass = type.getSuperclass();
        if (isFirst && superclass != null && Serializable.class.isAssignableFrom(superclass)) {
            checkClass(superclass, depth + 1);
        }
    }

    /**
     * Checks the array that holds the {@code size} elements of an array, a collection or a map, before it is allocated.
     *
     * @return the {@linkplain FilterQuery#getBackingArrayLength length of that array}
     * @throws io.piececast.SerializationException if the array exceeds {@link HeapLimit}
     */
    public int checkSize(Class<?> containerType, int size, long depth) throws InvalidClassException {
        Class<?> arrayType = getBackingArrayType(containerType);
        int length = FilterQuery.getBackingArrayLength(containerType, size);
        check(arrayType, length, depth);
        HeapLimit.checkArray(arrayType, length);
        return length;
    }

    /** Returns the filter for a nested JDK stream whose root is at {@code depth}, or null if there is no filter. */
    public @Nullable ObjectInputFilter createNestedFilter(long depth) {
        return filter == null
                ? null
                : info -> filter.checkInput(
                        createQuery(info.serialClass(), info.arrayLength(), depth - 1 + info.depth()));
    }

    private static Class<?> getBackingArrayType(Class<?> containerType) {
        if (containerType.isArray()) {
            return containerType;
        }
        return Map.class.isAssignableFrom(containerType) || Set.class.isAssignableFrom(containerType)
                ? Map.Entry[].class
                : Object[].class;
    }

    private void check(@Nullable Class<?> type, long arrayLength, long depth) throws InvalidClassException {
        if (filter != null && createQuery(type, arrayLength, depth).isRejectedBy(filter)) {
            throw createRejection(type);
        }
    }

    private FilterQuery createQuery(@Nullable Class<?> type, long arrayLength, long depth) {
        return new FilterQuery(type, arrayLength, depth, referenceCount, streamBytes.getAsLong());
    }
}
