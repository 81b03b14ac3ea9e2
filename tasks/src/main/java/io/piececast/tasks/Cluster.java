package io.piececast.tasks;

import io.piececast.Broadcast;
import io.piececast.NonBroadcastable;
import io.piececast.SerializationException;
import io.piececast.tasks.local.LocalCluster;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Worker JVMs that run closures over partitions of a list. It lives in the driver, the JVM that made it, and is safe to
 * use from any thread there.
 *
 * <pre>{@code
 * try (Cluster cluster = Cluster.local(4)) {
 *     Broadcast<Set<String>> allowed = cluster.broadcast(names);
 *     List<String> found = cluster.parallelize(words, 8).filter(w -> allowed.value().contains(w)).collect();
 * }
 * }</pre>
 */
public interface Cluster extends AutoCloseable, NonBroadcastable {
    /**
     * Starts worker JVMs on this machine, and returns when all are ready. They end when the cluster is closed or this
     * JVM ends, however it does. {@link LocalCluster} has the options.
     *
     * @throws TaskException if a worker cannot start
     */
    static Cluster local(int workers) {
        return LocalCluster.withWorkers(workers).start();
    }

    /** Returns a cluster that runs its tasks on {@code engine}, and closes the engine when it is closed itself. */
    static Cluster on(Engine engine, Limits limits) {
        return new EngineCluster(engine, limits);
    }

    /**
     * Takes a snapshot of {@code value} for tasks to read. It is dropped everywhere once the driver has collected its
     * handle and every data set that uses it, and never while a job needs it.
     *
     * @throws SerializationException with the path to the part of the value that is not serializable
     */
    <T extends @Nullable Object> Broadcast<T> broadcast(T value);

    /**
     * Takes a snapshot of {@code elements}, which may hold nulls, split in order into partitions of nearly equal
     * length.
     *
     * @throws SerializationException with the path to an element that is not serializable
     */
    <T extends @Nullable Object> Dataset<T> parallelize(List<T> elements, int partitions);

    /** Returns a sum that starts at 0. */
    LongAccumulator longAccumulator(String name);

    /** Returns a sum that starts at 0. */
    DoubleAccumulator doubleAccumulator(String name);

    /** Returns a list that starts empty. */
    <T extends @Nullable Object> CollectionAccumulator<T> collectionAccumulator(String name);

    /**
     * Returns an accumulator with a merge of your own.
     *
     * @param zero the identity element of {@code merge}; each task starts from a copy of it
     * @param merge associative; it may modify and return its first argument, but must not modify its second
     */
    <T> Accumulator<T> accumulator(String name, T zero, Closures.Combiner<T> merge);

    /** Fails the running jobs and closes the engine. Accumulators stay readable. Idempotent. */
    @Override
    void close();

    @Override
    default String broadcastAdvice() {
        return "A cluster stays on the driver, and a task cannot start jobs. Make the broadcasts and accumulators"
                + " beforehand, and capture those.";
    }
}
