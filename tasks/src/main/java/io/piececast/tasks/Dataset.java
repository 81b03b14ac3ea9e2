package io.piececast.tasks;

import com.google.common.collect.ImmutableList;
import io.piececast.NonBroadcastable;
import io.piececast.SerializationException;
import io.piececast.tasks.Closures.Combiner;
import io.piececast.tasks.Closures.Effect;
import io.piececast.tasks.Closures.Filter;
import io.piececast.tasks.Closures.Mapper;
import io.piececast.tasks.Closures.Order;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * Partitions of a list, and the operators to run over them. Immutable, and safe to use from any thread of the driver.
 *
 * <p>A method that takes a closure serializes it at once, so later changes to what it captured are not seen, and throws
 * {@link SerializationException} with the path to the offending object if it cannot. Each task runs a copy of its own.
 *
 * <p>Methods that return a data set run nothing. The others, the actions, run one task for each partition and wait.
 * They throw {@link TaskException} if a task throws, if workers keep dying or if the thread is interrupted, and
 * {@link ResultTooLargeException} past {@link Limits#result()}. Nothing is cached between actions.
 *
 * @param <T> the type of the elements
 */
public final class Dataset<T extends @Nullable Object> implements NonBroadcastable {
    private final EngineCluster cluster;
    private final List<SerializedValue> partitions;
    private final List<Operator> operators;

    Dataset(EngineCluster cluster, List<SerializedValue> partitions, List<Operator> operators) {
        this.cluster = cluster;
        this.partitions = partitions;
        this.operators = operators;
    }

    /** Returns the number of partitions. */
    public int partitions() {
        return partitions.size();
    }

    /** Returns the results of applying {@code mapper} to each element. */
    public <R extends @Nullable Object> Dataset<R> map(Mapper<? super T, ? extends R> mapper) {
        return appendOperator(OperatorType.MAP, mapper);
    }

    /** Returns the elements that {@code filter} keeps. */
    public Dataset<T> filter(Filter<? super T> filter) {
        return appendOperator(OperatorType.FILTER, filter);
    }

    /** Returns the concatenated results of applying {@code mapper} to each element. */
    public <R extends @Nullable Object> Dataset<R> flatMap(Mapper<? super T, ? extends Iterable<? extends R>> mapper) {
        return appendOperator(OperatorType.FLAT_MAP, mapper);
    }

    /** Returns the results of applying {@code mapper} to each whole partition, empty ones too. */
    public <R extends @Nullable Object> Dataset<R> mapPartitions(
            Mapper<Iterator<T>, ? extends Iterator<? extends R>> mapper) {
        return appendOperator(OperatorType.MAP_PARTITIONS, mapper);
    }

    /** Runs {@code effect} on each element, on the workers. If a worker dies, its partition is run again. */
    public void foreach(Effect<? super T> effect) {
        runAction(cluster.createOperator(OperatorType.FOREACH, effect));
    }

    /** As {@link #foreach}, once for each partition. Use it to open one connection for many elements. */
    public void foreachPartition(Effect<Iterator<T>> effect) {
        runAction(cluster.createOperator(OperatorType.FOREACH_PARTITION, effect));
    }

    /**
     * Combines the elements in order, within each partition on the workers and then across them on the driver.
     *
     * @param combiner associative
     * @throws NoSuchElementException if there are no elements
     */
    public T reduce(Combiner<T> combiner) {
        List<T> reduced = runActionAndCombine(cluster.createOperator(OperatorType.REDUCE, combiner), 0);
        if (reduced.isEmpty()) {
            throw new NoSuchElementException("Cannot reduce a data set that has no elements.");
        }
        return reduced.getFirst();
    }

    /** Returns the number of elements. */
    public long count() {
        List<Long> counts = runAction(cluster.createOperator(OperatorType.COUNT));
        return counts.stream().mapToLong(Long::longValue).sum();
    }

    /** Brings all the elements to the driver, in order, in a new list. */
    public List<T> collect() {
        return runAction(cluster.createOperator(OperatorType.COLLECT));
    }

    /**
     * Returns the first {@code n} elements. It runs the partitions sequentially, and stops as soon as it has enough.
     */
    public List<T> take(int n) {
        requireCount(n);
        ActionExecution action = createAction(cluster.createOperator(OperatorType.TAKE));
        List<T> taken = new ArrayList<>();
        for (int partition = 0; partition < partitions() && taken.size() < n; partition++) {
            taken.addAll(action.run(partition, partition + 1, n - taken.size()));
        }
        action.commit();
        return taken;
    }

    /** Returns the {@code n} greatest elements, greatest first. They must be {@link Comparable}. */
    @SuppressWarnings("unchecked")
    public List<T> top(int n) {
        return top(n, (Comparator<T>) Comparator.naturalOrder());
    }

    /** Returns the {@code n} greatest elements, greatest first. Each partition sends only its own {@code n}. */
    @SuppressWarnings("FunctionalInterfaceClash") // A lambda picks this overload, and so is serializable.
    public List<T> top(int n, Order<? super T> order) {
        return top(n, (Comparator<? super T>) order);
    }

    /** As {@link #top(int, Order)}, for a comparator that is serializable, as {@link Comparator#reverseOrder()} is. */
    @SuppressWarnings("FunctionalInterfaceClash")
    public List<T> top(int n, Comparator<? super T> order) {
        requireCount(n);
        Operator top = cluster.createOperator(OperatorType.TOP, order);
        return n == 0 ? new ArrayList<>() : runActionAndCombine(top, n);
    }

    @Override
    public String broadcastAdvice() {
        return "A data set is a lazy computation on the driver, and no task can run it. Call collect() on the driver and broadcast"
                + " that list: cluster.broadcast(dataset.collect()).";
    }

    private <R extends @Nullable Object> Dataset<R> appendOperator(OperatorType type, Object closure) {
        return new Dataset<>(cluster, partitions, operatorsEndingIn(cluster.createOperator(type, closure)));
    }

    private <R extends @Nullable Object> List<R> runAction(Operator lastOperator) {
        ActionExecution action = createAction(lastOperator);
        List<R> results = action.run(0, partitions(), 0);
        action.commit();
        return results;
    }

    /** Runs the operator on each partition, and then on the driver over their results. */
    private List<T> runActionAndCombine(Operator lastOperator, int n) {
        ActionExecution action = createAction(lastOperator);
        List<T> results = lastOperator.runOnDriver(action.run(0, partitions(), n), n, cluster.classLoader());
        action.commit();
        return results;
    }

    private ActionExecution createAction(Operator lastOperator) {
        return new ActionExecution(cluster, partitions, operatorsEndingIn(lastOperator));
    }

    private List<Operator> operatorsEndingIn(Operator lastOperator) {
        return ImmutableList.<Operator>builder()
                .addAll(operators)
                .add(lastOperator)
                .build();
    }

    private static void requireCount(int n) {
        if (n < 0) {
            throw new IllegalArgumentException("The number of elements must be 0 or more, not " + n + ".");
        }
    }
}
