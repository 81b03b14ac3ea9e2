package io.piececast.table;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A {@link Scalar} as a data type, and the reads of numbers that do not box them. */
final class ScalarType extends DataType<Object> {
    private final Scalar scalar;

    ScalarType(Scalar scalar) {
        super(scalar.javaClass, new FieldEncoding(scalar.width));
        this.scalar = scalar;
    }

    /** Returns the scalar of {@code type}, or null if it is another kind of type. */
    static @Nullable Scalar findScalar(DataType<?> type) {
        return type.unwrap() instanceof ScalarType scalarType ? scalarType.scalar : null;
    }

    /** Returns whether {@code number} is a value of {@code scalar}, which must be integral for that. */
    static boolean isInRange(@Nullable Scalar scalar, long number) {
        return scalar == Scalar.LONG
                || (scalar == Scalar.INTEGER && number == (int) number)
                || (scalar == Scalar.SHORT && number == (short) number)
                || (scalar == Scalar.CHARACTER && number == (char) number)
                || (scalar == Scalar.BYTE && number == (byte) number);
    }

    /** @throws ClassCastException if {@code type} is not integral */
    static long readLong(DataType<?> type, MemorySegment bytes, long offset) {
        Scalar scalar = type instanceof ScalarType scalarType ? scalarType.scalar : null;
        if (scalar == Scalar.LONG) {
            return Segments.getLong(bytes, offset);
        }
        return switch (scalar) {
            case INTEGER -> Segments.getInt(bytes, offset);
            case SHORT -> Segments.getShort(bytes, offset);
            case CHARACTER -> (char) Segments.getShort(bytes, offset);
            case BYTE -> Segments.getByte(bytes, offset);
            case null, default -> throw newWrongTypeException(type, "Long, Integer, Short, Character or Byte");
        };
    }

    /** @throws ClassCastException if {@code type} is not floating-point */
    static double readDouble(DataType<?> type, MemorySegment bytes, long offset) {
        Scalar scalar = findScalar(type);
        if (scalar == Scalar.DOUBLE) {
            return Double.longBitsToDouble(Segments.getLong(bytes, offset));
        }
        if (scalar == Scalar.FLOAT) {
            return Float.intBitsToFloat(Segments.getInt(bytes, offset));
        }
        throw newWrongTypeException(type, "Double or Float");
    }

    /** @throws ClassCastException if {@code type} is not boolean */
    static boolean readBoolean(DataType<?> type, MemorySegment bytes, long offset) {
        if (findScalar(type) != Scalar.BOOLEAN) {
            throw newWrongTypeException(type, "Boolean");
        }
        return Segments.getByte(bytes, offset) != 0;
    }

    @Override
    void write(Object value, ByteSink out) {
        scalar.write(value, out);
    }

    @Override
    Object read(MemorySegment bytes, long offset, int length) {
        // Scalar.read is too large to be inlined.
        return scalar == Scalar.LONG ? (Object) Segments.getLong(bytes, offset) : scalar.read(bytes, offset, length);
    }

    @Override
    TypeDescriptor describe() {
        return TypeDescriptor.of(TypeDescriptor.Kind.SCALAR, javaClass.getSimpleName());
    }

    private static ClassCastException newWrongTypeException(DataType<?> type, String expected) {
        return new ClassCastException("These values are " + type.describe() + ", not " + expected + ". Use get().");
    }
}
