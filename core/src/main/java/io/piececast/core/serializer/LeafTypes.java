package io.piececast.core.serializer;

import io.piececast.core.format.PrimitiveArrayType;
import org.jspecify.annotations.Nullable;

/**
 * The objects that refer to no other, and that {@link FlatWriter} therefore accepts. Each is written after a tag: one of
 * these constants, or {@link #FIRST_ARRAY} plus the index of its {@link PrimitiveArrayType}.
 */
final class LeafTypes {
    static final int NULL = 0;
    /** The handle of an earlier object. */
    static final int BACK_REFERENCE = 1;
    /** The object that follows gets the next handle. */
    static final int NEW_HANDLE = 2;

    static final int STRING = 3;
    /** A string with an unpaired surrogate, which UTF-8 cannot hold. */
    static final int UTF16_STRING = 4;

    static final int INTEGER = 5;
    static final int LONG = 6;
    static final int DOUBLE = 7;
    static final int FLOAT = 8;
    static final int SHORT = 9;
    static final int BYTE = 10;
    static final int CHARACTER = 11;
    static final int BOOLEAN = 12;

    /** A constant in the JDK's format, which always gets a handle. */
    static final int ENUM = 13;

    /** A row, as written by a {@link RowWriter}. */
    static final int ROW = 14;

    static final int FIRST_ARRAY = 15;

    /** The UTF-8 of a longer string might not fit in an array. */
    private static final int MAX_CHARS = 1 << 29;

    private LeafTypes() {}

    static boolean isLeaf(@Nullable Object value) {
        return value instanceof String text
                ? text.length() <= MAX_CHARS
                : value == null
                        || value instanceof Long
                        || value instanceof Integer
                        || value instanceof Double
                        || value instanceof Float
                        || value instanceof Short
                        || value instanceof Byte
                        || value instanceof Character
                        || value instanceof Boolean
                        || value instanceof Enum
                        || PrimitiveArrayType.of(value) != null;
    }
}
