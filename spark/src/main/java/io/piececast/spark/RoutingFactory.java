package io.piececast.spark;

import io.piececast.spark.sql.TableBackedValue;
import io.piececast.table.BroadcastTable;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.SparkConf;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.broadcast.BroadcastFactory;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/** Replaces Spark's factory, and routes each value either to that factory or to Piececast. */
final class RoutingFactory implements BroadcastFactory {
    /** Every file scan broadcasts one of these. They are small, and too slow to serialize just to learn that. */
    private static final Set<String> HADOOP_CONFIG_CLASSES =
            Set.of("org.apache.spark.util.SerializableConfiguration", "org.apache.spark.util.SerializableJobConf");

    private final BroadcastFactory stockFactory;
    private final SparkBroadcastService service;

    RoutingFactory(BroadcastFactory stockFactory, SparkBroadcastService service) {
        this.stockFactory = stockFactory;
        this.service = service;
    }

    @Override
    public void initialize(boolean isDriver, SparkConf conf) {
        stockFactory.initialize(isDriver, conf);
    }

    @Override
    public <T> Broadcast<T> newBroadcast(T value, boolean isLocal, long id, boolean serializedOnly, ClassTag<T> tag) {
        if (value instanceof TableBackedValue backed) {
            return backed.wrap(
                    newBroadcast(backed.getTable(), isLocal, id, serializedOnly, ClassTag.apply(BroadcastTable.class)));
        }
        if (SparkBroadcastService.isTable(value) || !(isLocal || shouldUseStockFactory(value))) {
            Optional<SparkBroadcastDescriptor> descriptor = service.publish(value, id, serializedOnly, tag);
            if (descriptor.isPresent()) {
                return new PiececastBroadcast<>(id, descriptor.get(), serializedOnly, tag);
            }
        }
        return stockFactory.newBroadcast(value, isLocal, id, serializedOnly, tag);
    }

    /** Spark's cleaner calls this once a handle has been collected. */
    @Override
    public void unbroadcast(long id, boolean removeFromDriver, boolean blocking) {
        service.findDescriptor(id).ifPresent(descriptor -> service.release(id, descriptor, removeFromDriver, blocking));
        stockFactory.unbroadcast(id, removeFromDriver, blocking);
    }

    @Override
    public void stop() {
        stockFactory.stop();
    }

    private boolean shouldUseStockFactory(@Nullable Object value) {
        return value == null
                || (value instanceof byte[] bytes && bytes.length < service.minSize())
                || HADOOP_CONFIG_CLASSES.contains(value.getClass().getName())
                || (value instanceof byte[][] && isForMapStatuses());
    }

    /** Executors read those handles with Spark's own class loader, which does not see a jar from {@code --jars}. */
    private static boolean isForMapStatuses() {
        return StackWalker.getInstance()
                .walk(frames ->
                        frames.anyMatch(frame -> frame.getClassName().startsWith("org.apache.spark.MapOutputTracker")));
    }
}
