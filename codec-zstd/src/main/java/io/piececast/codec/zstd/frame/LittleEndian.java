package io.piececast.codec.zstd.frame;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Unaligned little-endian access to byte arrays. */
final class LittleEndian {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private LittleEndian() {}

    static long getLong(byte[] array, int index) {
        return (long) LONG.get(array, index);
    }

    static void putLong(byte[] array, int index, long value) {
        LONG.set(array, index, value);
    }

    /** Touches only {@code byteCount} bytes, which is at most 8. */
    static long getUnsigned(byte[] array, int index, int byteCount) {
        long value = 0;
        for (int i = 0; i < byteCount; i++) {
            value |= (array[index + i] & 0xFFL) << (Byte.SIZE * i);
        }
        return value;
    }

    /** Returns the index after the last byte written. */
    static int putUnsigned(byte[] array, int index, long value, int byteCount) {
        for (int i = 0; i < byteCount; i++) {
            array[index + i] = (byte) (value >>> (Byte.SIZE * i));
        }
        return index + byteCount;
    }
}
