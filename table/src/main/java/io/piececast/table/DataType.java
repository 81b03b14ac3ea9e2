package io.piececast.table;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Encodes and decodes one type of key, value, component or element. Thread-safe. */
abstract class DataType<T> {
    final Class<?> javaClass;
    final FieldEncoding encoding;

    DataType(Class<?> javaClass, FieldEncoding encoding) {
        this.javaClass = javaClass;
        this.encoding = encoding;
    }

    /** Appends the data with no prefix. Throws {@link IllegalArgumentException} for a value that cannot be encoded. */
    abstract void write(T value, ByteSink out);

    abstract T read(MemorySegment bytes, long offset, int length);

    abstract TypeDescriptor describe();

    /** Encodes the key of a lookup. Returns null if it cannot be one of this type, and so is in no table of it. */
    final byte @Nullable [] tryEncode(@Nullable Object other) {
        T typed = cast(other);
        try {
            return typed == null ? null : encode(typed);
        } catch (IllegalArgumentException | ClassCastException _) {
            return null;
        }
    }

    /** As {@link #tryEncode}, but it replaces the content of {@code out}, and returns false in place of null. */
    final boolean tryWrite(@Nullable Object other, ByteSink out) {
        T typed = cast(other);
        if (typed == null) {
            return false;
        }
        try {
            out.length = 0;
            write(typed, out);
            return true;
        } catch (IllegalArgumentException | ClassCastException _) {
            return false;
        }
    }

    /** Returns what {@link #write} appends. May return the value itself. */
    byte[] encode(T value) {
        ByteSink out = ByteSink.forLookups();
        write(value, out);
        return out.toArray();
    }

    /**
     * Adds what a receiver needs besides the descriptor: codecs, and the classes that no record component declares.
     *
     * @param isDeclared whether a record component declares this type
     */
    void collectDefinitions(boolean isDeclared, Set<Object> definitions) {}

    /** Returns the type behind an {@link InferredType}, and any other type itself. */
    DataType<T> unwrap() {
        return this;
    }

    /** Returns whether two values have equal content exactly if they have equal bytes. */
    boolean isCanonical() {
        return true;
    }

    /** Returns whether {@code equals} would compare arrays, and so never hold between two reads. */
    boolean containsArrays() {
        return javaClass.isArray();
    }

    /** Returns an object whose {@code equals} and {@code hashCode} use the value's content. */
    Object contentKey(T value) {
        return containsArrays() ? ByteBuffer.wrap(encode(value)) : value;
    }

    /** As {@link #contentKey}, for a member that may be null or of another type. */
    final @Nullable Object memberContentKey(@Nullable Object member) {
        T typed = cast(member);
        return typed == null ? member : contentKey(typed);
    }

    /** Returns {@code other} as one of this type, or null if it is not one. */
    @SuppressWarnings("unchecked") // For a codec, whose class is Object, callers expect a ClassCastException.
    final @Nullable T cast(@Nullable Object other) {
        return javaClass.isInstance(other) ? (T) other : null;
    }

    final T requireInstance(Object value) {
        T typed = cast(value);
        if (typed == null) {
            throw new IllegalArgumentException("it is a " + value.getClass().getTypeName() + " where the table holds "
                    + javaClass.getTypeName() + ". Use one type throughout, or a codec");
        }
        return typed;
    }

    /** Returns whether {@code other}, which may be anything, has the content of {@code value}. */
    final boolean contentEquals(T value, @Nullable Object other) {
        Object contentKey = contentKey(value);
        if (contentKey == value) {
            return value.equals(other);
        }
        try {
            return contentKey.equals(memberContentKey(other));
        } catch (IllegalArgumentException | ClassCastException _) {
            return false;
        }
    }
}
