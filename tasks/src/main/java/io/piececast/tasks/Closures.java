package io.piececast.tasks;

import static java.util.Objects.requireNonNull;

import io.piececast.SerializationException;
import java.io.Serializable;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** The kinds of closure that a {@link Dataset} takes, and a check for closures of any engine. */
public final class Closures {
    private Closures() {}

    /**
     * Returns {@code closure} if Java serialization can write it and all that it captures.
     *
     * @throws SerializationException with the path from the lambda's source line to the offending object, and the usual fix
     */
    public static <T> T check(T closure) {
        SerializedValue.of(requireNonNull(closure, "closure"), "Task not serializable");
        return closure;
    }

    /** A serializable function. */
    @FunctionalInterface
    public interface Mapper<T extends @Nullable Object, R extends @Nullable Object> extends Serializable {
        R apply(T value) throws Exception;
    }

    /** A serializable predicate. */
    @FunctionalInterface
    public interface Filter<T extends @Nullable Object> extends Serializable {
        boolean test(T value) throws Exception;
    }

    /** A serializable consumer. */
    @FunctionalInterface
    public interface Effect<T extends @Nullable Object> extends Serializable {
        void accept(T value) throws Exception;
    }

    /** A serializable binary operator. */
    @FunctionalInterface
    public interface Combiner<T extends @Nullable Object> extends Serializable {
        T apply(T left, T right);
    }

    /** A serializable comparator. */
    @FunctionalInterface
    public interface Order<T extends @Nullable Object> extends Comparator<T>, Serializable {}
}
