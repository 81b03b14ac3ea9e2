package io.piececast.tasks;

import static java.util.Objects.requireNonNull;

import io.piececast.Broadcast;
import io.piececast.config.Units;
import io.piececast.runtime.concurrent.LargeStack;
import io.piececast.runtime.diagnostics.CallSiteFinder;
import io.piececast.runtime.diagnostics.LargestReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The engine-independent implementation of {@link Cluster}. */
final class EngineCluster implements Cluster {
    private static final CallSiteFinder CALL_SITES = new CallSiteFinder(EngineCluster.class, Dataset.class);

    private final Engine engine;
    private final Limits limits;
    private volatile @Nullable String closedAt;

    EngineCluster(Engine engine, Limits limits) {
        this.engine = requireNonNull(engine, "engine");
        this.limits = requireNonNull(limits, "limits");
    }

    @Override
    public <T extends @Nullable Object> Broadcast<T> broadcast(T value) {
        return GcScopedBroadcasts.publish(engine().broadcasts(), value, CALL_SITES.find());
    }

    @Override
    public <T extends @Nullable Object> Dataset<T> parallelize(List<T> elements, int partitions) {
        requireOpen();
        if (partitions < 1) {
            throw new IllegalArgumentException("A data set needs 1 partition or more, not " + partitions + ".");
        }
        Object[] allElements = elements.toArray();
        List<SerializedValue> slices = new ArrayList<>(partitions);
        for (long index = 0; index < partitions; index++) {
            Object[] slice = Arrays.copyOfRange(allElements, (int) (index * allElements.length / partitions), (int)
                    ((index + 1) * allElements.length / partitions));
            slices.add(SerializedValue.ofSlice(slice, allElements, "Cannot send a partition of this list"));
        }
        return new Dataset<>(this, slices, List.of());
    }

    @Override
    public LongAccumulator longAccumulator(String name) {
        return new LongAccumulator(accumulator(name, 0L, Long::sum));
    }

    @Override
    public DoubleAccumulator doubleAccumulator(String name) {
        return new DoubleAccumulator(accumulator(name, 0.0, Double::sum));
    }

    @Override
    public <T extends @Nullable Object> CollectionAccumulator<T> collectionAccumulator(String name) {
        return new CollectionAccumulator<T>(accumulator(name, new ArrayList<>(), CollectionAccumulator::append));
    }

    @Override
    public <T> Accumulator<T> accumulator(String name, T zero, Closures.Combiner<T> merge) {
        return new Accumulator<>(name, zero, merge, engine().classLoader());
    }

    @Override
    public synchronized void close() {
        if (closedAt == null) {
            closedAt = CALL_SITES.find();
            engine.close();
        }
    }

    Operator createOperator(OperatorType type) {
        requireOpen();
        return new Operator(type, CALL_SITES.find(), SerializedValue.EMPTY, null);
    }

    Operator createOperator(OperatorType type, Object closure) {
        requireOpen();
        String site = CALL_SITES.find();
        SerializedValue serialized = SerializedValue.of(requireNonNull(closure, "closure"), "Task not serializable");
        serialized.accumulators().forEach(Accumulator::requireOriginal);
        if (serialized.bytes().length <= limits.closure()) {
            return new Operator(type, site, serialized, null);
        }
        LargestReference largest = LargeStack.WRITE.callWithFallback(() -> LargestReference.of(closure));
        System.getLogger("io.piececast.tasks")
                .log(
                        System.Logger.Level.WARNING,
                        "The closure of " + type + " at " + site + " is " + Units.formatSize(serialized.bytes().length)
                                + ", of which " + Units.formatSize(largest.size()) + " is: " + largest.path()
                                + ". It is sent to each worker once, but every task decodes its own copy. Pass that"
                                + " value to cluster.broadcast() and capture the handle.");
        Broadcast<byte[]> closureBroadcast = GcScopedBroadcasts.publish(engine.broadcasts(), serialized.bytes(), site);
        return new Operator(type, site, serialized.withClosureBroadcast(closureBroadcast), closureBroadcast);
    }

    Engine engine() {
        requireOpen();
        return engine;
    }

    ClassLoader classLoader() {
        return engine.classLoader();
    }

    Limits limits() {
        return limits;
    }

    private void requireOpen() {
        if (closedAt != null) {
            throw new TaskException("This cluster was closed at " + closedAt + ". Keep it open until its last action.");
        }
    }
}
