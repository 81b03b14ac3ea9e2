package io.piececast.tasks;

import com.google.common.base.CaseFormat;
import com.google.common.collect.Iterators;
import com.google.common.collect.Ordering;
import io.piececast.tasks.Closures.Combiner;
import io.piececast.tasks.Closures.Effect;
import io.piececast.tasks.Closures.Filter;
import io.piececast.tasks.Closures.Mapper;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What each method of {@link Dataset} does to one partition. The last operator's output is the task's result. */
enum OperatorType {
    MAP,
    FILTER,
    FLAT_MAP,
    MAP_PARTITIONS,
    FOREACH,
    FOREACH_PARTITION,
    REDUCE,
    COUNT,
    COLLECT,
    TAKE,
    TOP;

    /** Carries a closure's checked exception through the iterators. */
    static final class CheckedExceptionWrapper extends RuntimeException {
        private static final long serialVersionUID = 1;

        CheckedExceptionWrapper(Exception cause) {
            super(cause);
        }
    }

    /** Elements pass through one at a time, so a partition's output need not fit in the heap. */
    @SuppressWarnings("unchecked") // Dataset's signatures pair each operator with its closure type.
    Iterator<?> apply(Object closure, int n, Iterator<?> elements) {
        Iterator<Object> input = (Iterator<Object>) elements;
        return switch (this) {
            case MAP -> Iterators.transform(input, element -> map(closure, element));
            case FILTER ->
                Iterators.filter(input, element -> callUnchecked(() -> ((Filter<Object>) closure).test(element)));
            case FLAT_MAP ->
                Iterators.concat(Iterators.transform(
                        input, element -> ((Iterable<?>) requireResult(map(closure, element))).iterator()));
            case MAP_PARTITIONS -> (Iterator<?>) requireResult(map(closure, input));
            case FOREACH -> forEach((Effect<Object>) closure, input);
            case FOREACH_PARTITION -> forEach((Effect<Object>) closure, Iterators.singletonIterator(input));
            case REDUCE -> reduce((Combiner<Object>) closure, input);
            case COUNT -> count(input);
            case COLLECT -> input;
            case TAKE -> Iterators.limit(input, n);
            case TOP -> top((Comparator<Object>) closure, n, input);
        };
    }

    /** Returns the name of the method. */
    @Override
    public String toString() {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name());
    }

    private Object requireResult(@Nullable Object result) {
        if (result == null) {
            throw new NullPointerException(
                    "The closure of " + this + " returned null. Return an empty collection or iterator.");
        }
        return result;
    }

    @SuppressWarnings("unchecked")
    private static Object map(Object mapper, Object element) {
        return callUnchecked(() -> ((Mapper<Object, Object>) mapper).apply(element));
    }

    private static Iterator<?> forEach(Effect<Object> effect, Iterator<?> input) {
        return callUnchecked(() -> {
            while (input.hasNext()) {
                effect.accept(input.next());
            }
            return Collections.emptyIterator();
        });
    }

    private static Iterator<?> reduce(Combiner<Object> combiner, Iterator<Object> input) {
        if (!input.hasNext()) {
            return input;
        }
        Object reduced = input.next();
        while (input.hasNext()) {
            reduced = combiner.apply(reduced, input.next());
        }
        return Iterators.singletonIterator(reduced);
    }

    private static Iterator<?> count(Iterator<?> input) {
        long count = 0;
        while (input.hasNext()) {
            input.next();
            count++;
        }
        return Iterators.singletonIterator(count);
    }

    /** Ordering.greatestOf would allocate for 2n elements, however few there are. */
    private static Iterator<?> top(Comparator<Object> order, int n, Iterator<Object> input) {
        List<Object> firstElements = new ArrayList<>();
        Iterators.addAll(firstElements, Iterators.limit(input, n));
        return Ordering.from(order)
                .greatestOf(Iterators.concat(firstElements.iterator(), input), firstElements.size())
                .iterator();
    }

    private static <T> T callUnchecked(Callable<T> code) {
        try {
            return code.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new CheckedExceptionWrapper(e);
        }
    }
}
