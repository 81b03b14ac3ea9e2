package io.piececast.table;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Unaligned little-endian access to segments. */
final class Segments {
    static final ValueLayout.OfShort SHORT_LAYOUT = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    static final ValueLayout.OfLong LONG_LAYOUT = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);

    private static final ValueLayout.OfInt INT_LAYOUT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final VarHandle ARRAY_LONG = MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);
    private static final long IMPROBABLE_VALUE = 0x9e6c63d0676a9a99L;

    private Segments() {}

    static byte getByte(MemorySegment segment, long offset) {
        return segment.get(ValueLayout.JAVA_BYTE, offset);
    }

    static short getShort(MemorySegment segment, long offset) {
        return segment.get(SHORT_LAYOUT, offset);
    }

    static int getInt(MemorySegment segment, long offset) {
        return segment.get(INT_LAYOUT, offset);
    }

    static long getLong(MemorySegment segment, long offset) {
        return segment.get(LONG_LAYOUT, offset);
    }

    /** Returns up to 8 bytes of an array as a zero-extended number. */
    static long getWord(byte[] bytes, int offset, int length) {
        if (length == Long.BYTES) {
            return (long) ARRAY_LONG.get(bytes, offset);
        }
        long word = 0;
        for (int i = 0; i < length; i++) {
            word |= (bytes[offset + i] & 0xffL) << (i * Byte.SIZE);
        }
        return word;
    }

    /** Scans a word at a time. {@code value} must not be 0. */
    static boolean containsByte(byte[] bytes, byte value) {
        long ones = 0x0101010101010101L;
        long pattern = (value & 0xff) * ones;
        int wordLength = Math.min(bytes.length, Long.BYTES);
        long zeroBytes = 0;
        for (int end = wordLength; end < bytes.length + Long.BYTES; end += Long.BYTES) {
            long difference = getWord(bytes, Math.min(end, bytes.length) - wordLength, wordLength) ^ pattern;
            zeroBytes |= (difference - ones) & ~difference;
        }
        return (zeroBytes & (ones << 7)) != 0;
    }

    static void setLong(MemorySegment segment, long offset, long value) {
        segment.set(LONG_LAYOUT, offset, value);
    }

    /** Starts to load the cache line at {@code offset}. The compiler would drop a load that nothing depended on. */
    static void prefetch(MemorySegment segment, long offset) {
        if (offset <= segment.byteSize() - Long.BYTES && getLong(segment, offset) == IMPROBABLE_VALUE) {
            Thread.onSpinWait();
        }
    }

    static void copy(MemorySegment source, long offset, byte[] target, int targetOffset, int length) {
        MemorySegment.copy(source, ValueLayout.JAVA_BYTE, offset, target, targetOffset, length);
    }

    static byte[] copyToArray(MemorySegment source, long offset, int length) {
        byte[] bytes = new byte[length];
        copy(source, offset, bytes, 0, length);
        return bytes;
    }

    /** Returns whether {@code segment} has {@code length} bytes of {@code expected} at {@code offset}. */
    static boolean matches(MemorySegment segment, long offset, byte[] expected, int expectedOffset, int length) {
        int last = length - Long.BYTES;
        if (last < 0) {
            int difference = 0;
            for (int i = 0; i < length; i++) {
                difference |= getByte(segment, offset + i) ^ expected[expectedOffset + i];
            }
            return difference == 0;
        }
        for (int i = 0; i < last; i += Long.BYTES) {
            if (getLong(segment, offset + i) != (long) ARRAY_LONG.get(expected, expectedOffset + i)) {
                return false;
            }
        }
        return getLong(segment, offset + last) == (long) ARRAY_LONG.get(expected, expectedOffset + last);
    }

    static boolean matches(MemorySegment left, long leftOffset, MemorySegment right, long rightOffset, int length) {
        return length <= 0
                || MemorySegment.mismatch(
                                left, leftOffset, leftOffset + length, right, rightOffset, rightOffset + length)
                        < 0;
    }
}
