package io.piececast.spi.support;

import io.piececast.SerializationException;
import io.piececast.config.Units;

/**
 * Rejects an array that cannot fit in the heap before a format or a serializer allocates it. Catching the
 * {@link OutOfMemoryError} is too late: under {@code -XX:+ExitOnOutOfMemoryError} the JVM has exited. Thread-safe.
 */
public final class HeapLimit {
    private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory();

    private HeapLimit() {}

    /**
     * Checks the length of an array that is about to be allocated.
     *
     * @throws SerializationException if {@code length} elements of {@code arrayType} exceed the maximum heap size
     */
    public static void checkArray(Class<?> arrayType, long length) {
        if (length > MAX_HEAP_BYTES / Long.BYTES) {
            long bytes = length * getElementBytes(arrayType.getComponentType());
            if (bytes >= MAX_HEAP_BYTES) {
                throw new SerializationException("This value cannot be decoded here: its " + arrayType.getTypeName()
                        + " of " + length + " elements needs " + Units.formatSize(bytes) + ", and the maximum heap is "
                        + Units.formatSize(MAX_HEAP_BYTES) + "; raise -Xmx.");
            }
        }
    }

    /** Returns the size of an array element. A reference counts as compressed, so its size is a lower bound. */
    public static int getElementBytes(Class<?> elementType) {
        return switch (elementType.descriptorString()) {
            case "Z", "B" -> Byte.BYTES;
            case "C", "S" -> Short.BYTES;
            case "J", "D" -> Long.BYTES;
            default -> Integer.BYTES;
        };
    }
}
