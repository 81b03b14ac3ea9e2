package io.piececast.table;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/** A growable array that keys and values are encoded into, in little-endian order. Not thread-safe. */
final class ByteSink {
    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, LITTLE_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);
    /** A block that is almost full, and then the largest entry. */
    private static final int MAX_BYTES = EntryBuffer.BLOCK_BYTES + (1 << 30);

    /** False for a lookup, which must neither allocate nor set an {@link InferredType}. */
    final boolean isForEntries;

    byte[] bytes;
    int length;

    private ByteSink(boolean isForEntries, int capacity) {
        this.isForEntries = isForEntries;
        this.bytes = new byte[capacity];
    }

    static ByteSink forEntries() {
        return new ByteSink(true, 256);
    }

    static ByteSink forLookups() {
        return new ByteSink(false, 32);
    }

    /** Appends {@code count} unspecified bytes and returns their offset. It may replace {@link #bytes}. */
    int reserve(long count) {
        int offset = length;
        if (count > bytes.length - offset) {
            grow(offset + count);
        }
        length = offset + (int) count;
        return offset;
    }

    void putByte(int value) {
        int offset = reserve(1);
        bytes[offset] = (byte) value;
    }

    void putShort(int value) {
        int offset = reserve(Short.BYTES);
        SHORT.set(bytes, offset, (short) value);
    }

    void putInt(int value) {
        int offset = reserve(Integer.BYTES);
        INT.set(bytes, offset, value);
    }

    void putLong(long value) {
        int offset = reserve(Long.BYTES);
        LONG.set(bytes, offset, value);
    }

    void putBytes(byte[] source) {
        int offset = reserve(source.length);
        System.arraycopy(source, 0, bytes, offset, source.length);
    }

    void putBytes(MemorySegment source, long sourceOffset, int count) {
        int offset = reserve(count);
        Segments.copy(source, sourceOffset, bytes, offset, count);
    }

    void putZeros(int count) {
        int offset = reserve(count);
        Arrays.fill(bytes, offset, length, (byte) 0);
    }

    byte[] toArray() {
        return Arrays.copyOf(bytes, length);
    }

    private void grow(long minCapacity) {
        if (minCapacity > MAX_BYTES) {
            throw EntryBuffer.newTooLargeException();
        }
        // The margin keeps the fields that follow a large one from doubling the array.
        bytes = Arrays.copyOf(bytes, Math.clamp(2L * bytes.length, (int) minCapacity + 64, MAX_BYTES + 64));
    }
}
