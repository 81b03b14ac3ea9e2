package io.piececast.core.format;

import io.piececast.spi.support.HeapLimit;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The arrays of numbers and characters, whose elements are copied in bulk. */
public enum PrimitiveArrayType {
    BYTES(byte[].class, Byte.BYTES),
    SHORTS(short[].class, Short.BYTES),
    CHARS(char[].class, Character.BYTES),
    INTS(int[].class, Integer.BYTES),
    LONGS(long[].class, Long.BYTES),
    FLOATS(float[].class, Float.BYTES),
    DOUBLES(double[].class, Double.BYTES);

    public static final List<PrimitiveArrayType> ALL = List.of(values());

    private static final int MIN_ALIGNED_LENGTH = 16;

    public final Class<?> type;
    final int width;

    PrimitiveArrayType(Class<?> type, int width) {
        this.type = type;
        this.width = width;
    }

    public static @Nullable PrimitiveArrayType of(@Nullable Object value) {
        for (PrimitiveArrayType arrayType : ALL) {
            if (arrayType.type.isInstance(value)) {
                return arrayType;
            }
        }
        return null;
    }

    /** Writes the length, and then the elements. */
    public void write(Object array, BulkOutput out) throws IOException {
        int length = Array.getLength(array);
        out.writeVarInt(length);
        out.alignTo(getAlignment(length));
        if (length >= BulkOutput.BUFFER_BYTES && array instanceof byte[] bytes) {
            out.write(bytes);
            return;
        }
        for (int offset = 0, count; offset < length; offset += count) {
            ByteBuffer buffer = out.reserveBytes(width);
            count = Math.min(length - offset, buffer.remaining() / width);
            copyToBuffer(buffer, array, offset, count);
            buffer.position(buffer.position() + count * width);
        }
    }

    /** Reads the elements, once the caller has read the length. */
    public Object read(int length, BulkInput in) throws IOException {
        HeapLimit.checkArray(type, length);
        Object array = Array.newInstance(type.getComponentType(), length);
        in.alignTo(getAlignment(length));
        if (length >= BulkOutput.BUFFER_BYTES && array instanceof byte[] bytes) {
            in.readFully(bytes);
            return bytes;
        }
        for (int offset = 0, count; offset < length; offset += count) {
            ByteBuffer buffer = in.requireBytes(width);
            count = Math.min(length - offset, buffer.remaining() / width);
            copyFromBuffer(buffer, array, offset, count);
            buffer.position(buffer.position() + count * width);
        }
        return array;
    }

    /** Both copy at the buffer's position and do not advance it. Not lambdas, of which a new JVM would link 14. */
    private void copyToBuffer(ByteBuffer buffer, Object array, int offset, int count) {
        switch (this) {
            case BYTES -> buffer.put(buffer.position(), (byte[]) array, offset, count);
            case SHORTS -> buffer.asShortBuffer().put((short[]) array, offset, count);
            case CHARS -> buffer.asCharBuffer().put((char[]) array, offset, count);
            case INTS -> buffer.asIntBuffer().put((int[]) array, offset, count);
            case LONGS -> buffer.asLongBuffer().put((long[]) array, offset, count);
            case FLOATS -> buffer.asFloatBuffer().put((float[]) array, offset, count);
            case DOUBLES -> buffer.asDoubleBuffer().put((double[]) array, offset, count);
        }
    }

    private void copyFromBuffer(ByteBuffer buffer, Object array, int offset, int count) {
        switch (this) {
            case BYTES -> buffer.get(buffer.position(), (byte[]) array, offset, count);
            case SHORTS -> buffer.asShortBuffer().get((short[]) array, offset, count);
            case CHARS -> buffer.asCharBuffer().get((char[]) array, offset, count);
            case INTS -> buffer.asIntBuffer().get((int[]) array, offset, count);
            case LONGS -> buffer.asLongBuffer().get((long[]) array, offset, count);
            case FLOATS -> buffer.asFloatBuffer().get((float[]) array, offset, count);
            case DOUBLES -> buffer.asDoubleBuffer().get((double[]) array, offset, count);
        }
    }

    /** A codec's byte shuffle separates exponents from fractions only if all arrays have the same alignment. */
    private int getAlignment(int length) {
        return length < MIN_ALIGNED_LENGTH ? 1 : width;
    }
}
