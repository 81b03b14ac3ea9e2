package io.piececast.spark;

import io.piececast.BroadcastException;
import org.apache.spark.TaskContext;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.BlockResult;
import org.apache.spark.storage.BroadcastBlockId;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** Stores decoded values under the block ids of stock Spark, so that Spark accounts for, spills and removes them. */
record BlockManagerAdapter(BlockManager manager) {
    boolean contains(long id) {
        return manager.getStatus(getValueBlockId(id)).isDefined();
    }

    <T> void put(long id, T value, ClassTag<T> tag) {
        if (!manager.putSingle(getValueBlockId(id), value, StorageLevel.MEMORY_AND_DISK(), false, tag)) {
            throw new BroadcastException("Spark's block manager could not store broadcast " + id + ".");
        }
    }

    /** Spark's listeners and tools learn of a broadcast from its first piece, so the driver keeps an empty one. */
    void putPlaceholderPiece(long id) {
        manager.putSingle(
                new BroadcastBlockId(id, "piece0"),
                new byte[0],
                StorageLevel.MEMORY_AND_DISK_SER(),
                true,
                ClassTag$.MODULE$.apply(byte[].class));
    }

    /** Within a task, the value cannot be evicted until the task ends. */
    @Nullable
    Object get(long id) {
        BlockId block = getValueBlockId(id);
        Option<BlockResult> result = manager.getLocalValues(block);
        if (result.isEmpty()) {
            return null;
        }
        try {
            // Calls next() once, since an exhausted iterator releases the read lock itself.
            return result.get().data().next();
        } finally {
            TaskContext task = TaskContext.get();
            if (task == null) {
                manager.releaseLock(block, Option.empty());
            } else {
                task.addTaskCompletionListener((TaskCompletionListener)
                        completedTask -> manager.releaseLock(block, Option.apply(completedTask)));
            }
        }
    }

    void remove(long id) {
        manager.removeBroadcast(id, true);
    }

    private static BlockId getValueBlockId(long id) {
        return new BroadcastBlockId(id, "");
    }
}
