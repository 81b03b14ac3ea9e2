package io.piececast.table;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;

/** An array of primitives, stored as its elements. */
final class PrimitiveArrayType extends DataType<Object> {
    static final List<Class<?>> CLASSES = List.of(
            byte[].class,
            boolean[].class,
            short[].class,
            char[].class,
            int[].class,
            long[].class,
            float[].class,
            double[].class);

    private final ValueLayout element;

    PrimitiveArrayType(Class<?> arrayClass) {
        super(arrayClass, FieldEncoding.VARIABLE);
        ValueLayout layout = switch (Array.newInstance(arrayClass.componentType(), 0)) {
            case short[] _ -> ValueLayout.JAVA_SHORT_UNALIGNED;
            case char[] _ -> ValueLayout.JAVA_CHAR_UNALIGNED;
            case int[] _ -> ValueLayout.JAVA_INT_UNALIGNED;
            case long[] _ -> ValueLayout.JAVA_LONG_UNALIGNED;
            case float[] _ -> ValueLayout.JAVA_FLOAT_UNALIGNED;
            case double[] _ -> ValueLayout.JAVA_DOUBLE_UNALIGNED;
            default -> ValueLayout.JAVA_BYTE;
        };
        this.element = layout.withOrder(LITTLE_ENDIAN);
    }

    /** Every NaN gets the same bits, since {@link Arrays#equals} does not tell them apart. */
    @Override
    void write(Object value, ByteSink out) {
        switch (value) {
            case byte[] bytes -> out.putBytes(bytes);
            case boolean[] booleans -> {
                for (boolean each : booleans) {
                    out.putByte(each ? 1 : 0);
                }
            }
            case float[] floats -> {
                for (float each : floats) {
                    out.putInt(Float.floatToIntBits(each));
                }
            }
            case double[] doubles -> {
                for (double each : doubles) {
                    out.putLong(Double.doubleToLongBits(each));
                }
            }
            default -> {
                int count = Array.getLength(value);
                int offset = out.reserve(count * element.byteSize());
                MemorySegment.copy(value, 0, MemorySegment.ofArray(out.bytes), element, offset, count);
            }
        }
    }

    @Override
    byte[] encode(Object value) {
        return value instanceof byte[] bytes ? bytes : super.encode(value);
    }

    @Override
    Object read(MemorySegment bytes, long offset, int length) {
        if (javaClass == byte[].class) {
            return Segments.copyToArray(bytes, offset, length);
        }
        int count = length / (int) element.byteSize();
        Object array = Array.newInstance(javaClass.componentType(), count);
        if (array instanceof boolean[] booleans) {
            for (int i = 0; i < count; i++) {
                booleans[i] = Segments.getByte(bytes, offset + i) != 0;
            }
        } else {
            MemorySegment.copy(bytes, element, offset, array, 0, count);
        }
        return array;
    }

    @Override
    TypeDescriptor describe() {
        return TypeDescriptor.of(TypeDescriptor.Kind.SCALAR, javaClass.getSimpleName());
    }
}
