package io.piececast.table;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.concurrent.ConcurrentHashMap;

/** Copies a map into a layer, a large {@link HashMap} on several threads. */
final class MapEncoder {
    private MapEncoder() {}

    static <K, V> Layer encode(Map<? extends K, ? extends V> map, Schema<K, V> schema) {
        try (LayerBuilder layerBuilder = new LayerBuilder(schema.layout(), StorageTarget.temporary())) {
            List<ParallelTasks.Task> tasks = new ArrayList<>();
            for (Spliterator<? extends Map.Entry<? extends K, ? extends V>> partition : split(map)) {
                EntryBuffer buffer = layerBuilder.newBuffer();
                tasks.add(() -> copy(partition, schema, buffer));
            }
            ParallelTasks.runAll(tasks);
            return layerBuilder.finishWithDuplicateCheck(schema::newDuplicateKeyException);
        } catch (IOException e) {
            throw LayerBuilder.newWriteException(e);
        }
    }

    private static <K, V> List<Spliterator<Map.Entry<K, V>>> split(Map<K, V> map) {
        // Other maps may not support concurrent readers, or may reuse their entry objects.
        boolean isSplittable = map.getClass() == HashMap.class || map.getClass() == ConcurrentHashMap.class;
        int maxPartitions = ParallelTasks.getTaskCount(map.size());
        List<Spliterator<Map.Entry<K, V>>> partitions =
                new ArrayList<>(List.of(map.entrySet().spliterator()));
        for (int count = 2; isSplittable && count <= maxPartitions; count *= 2) {
            for (int i = partitions.size() - 1; i >= 0; i--) {
                Spliterator<Map.Entry<K, V>> half = partitions.get(i).trySplit();
                if (half != null) {
                    partitions.add(i, half);
                }
            }
        }
        return partitions;
    }

    private static <K, V> void copy(
            Spliterator<? extends Map.Entry<? extends K, ? extends V>> partition,
            Schema<K, V> schema,
            EntryBuffer buffer) {
        partition.forEachRemaining(entry -> {
            try {
                schema.add(buffer, entry.getKey(), entry.getValue());
            } catch (IOException e) {
                throw LayerBuilder.newWriteException(e);
            }
        });
    }
}
