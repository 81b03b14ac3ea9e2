package io.piececast.table;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The type of a member that no class declares, such as the element of a raw list. The first value that is not null sets
 * it. Such a member always has a length prefix, so the nulls that were written before stay valid.
 */
final class InferredType extends DataType<Object> {
    private final Function<Object, DataType<Object>> inference;
    private volatile @Nullable DataType<Object> actual;

    InferredType(@Nullable DataType<Object> actual, Function<Object, DataType<Object>> inference) {
        super(Object.class, FieldEncoding.VARIABLE);
        this.actual = actual;
        this.inference = inference;
    }

    @Override
    void write(Object value, ByteSink out) {
        DataType<Object> type = actual;
        if (type == null) {
            if (!out.isForEntries) {
                throw new IllegalArgumentException("the table holds only nulls here");
            }
            type = infer(value);
        }
        type.write(type.requireInstance(value), out);
    }

    @Override
    Object read(MemorySegment bytes, long offset, int length) {
        return requireNonNull(actual, "The table holds a value of an unknown type")
                .read(bytes, offset, length);
    }

    @Override
    TypeDescriptor describe() {
        DataType<Object> type = actual;
        return type == null ? TypeDescriptor.UNKNOWN : type.describe();
    }

    @Override
    void collectDefinitions(boolean isDeclared, Set<Object> definitions) {
        DataType<Object> type = actual;
        if (type != null) {
            type.collectDefinitions(false, definitions);
        }
    }

    @Override
    DataType<Object> unwrap() {
        DataType<Object> type = actual;
        return type == null ? this : type;
    }

    @Override
    boolean isCanonical() {
        DataType<Object> type = actual;
        return type == null || type.isCanonical();
    }

    @Override
    boolean containsArrays() {
        DataType<Object> type = actual;
        return type != null && type.containsArrays();
    }

    @Override
    Object contentKey(Object value) {
        DataType<Object> type = actual;
        return type == null ? value : requireNonNull(type.memberContentKey(value));
    }

    private synchronized DataType<Object> infer(Object value) {
        DataType<Object> type = actual;
        if (type == null) {
            type = inference.apply(value);
            actual = type;
        }
        return type;
    }
}
