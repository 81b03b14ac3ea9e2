package io.piececast.spark.sql;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rpc.IsolatedRpcEndpoint;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.DiskStore;
import org.apache.spark.storage.TempLocalBlockId;
import org.apache.spark.util.io.ChunkedByteBuffer;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/**
 * The driver's endpoint for the chunks of one job. It stores them by task attempt in Spark's disk store, which applies
 * the job's I/O encryption. A task waits for each reply, so at most one of its chunks is on the heap. Thread-safe.
 */
final class ChunkReceiver implements IsolatedRpcEndpoint {
    private static final int HEADER_BYTES = Integer.BYTES + 2 * Long.BYTES;

    private final RpcEnv rpcEnv;
    private final DiskStore store;
    private final long maxRowBytes;
    private final Map<Long, List<BlockId>> blocksByAttempt = new HashMap<>();
    /** Of each partition's furthest attempt, so that retries do not count against the limit. */
    private final Map<Integer, Long> rowBytesByPartition = new HashMap<>();

    private long rowBytes;
    private boolean closed;

    ChunkReceiver(SparkEnv env, long maxRowBytes) {
        this.rpcEnv = env.rpcEnv();
        this.store = env.blockManager().diskStore();
        this.maxRowBytes = maxRowBytes;
    }

    /** {@code attemptRowBytes} is the size of all keyed rows that the task has encoded. */
    static byte[] createHeader(TaskContext task, long attemptRowBytes) {
        return ByteBuffer.allocate(HEADER_BYTES)
                .putInt(task.partitionId())
                .putLong(task.taskAttemptId())
                .putLong(attemptRowBytes)
                .array();
    }

    @Override
    public RpcEnv rpcEnv() {
        return rpcEnv;
    }

    @Override
    public int threadCount() {
        return 1;
    }

    @Override
    public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext call) {
        return new AbstractPartialFunction<>() {
            @Override
            public boolean isDefinedAt(Object message) {
                return message instanceof byte[];
            }

            @Override
            public BoxedUnit apply(Object message) {
                call.reply(add(ByteBuffer.wrap((byte[]) message)));
                return BoxedUnit.UNIT;
            }
        };
    }

    synchronized long getRowBytes() {
        return rowBytes;
    }

    synchronized List<BlockId> getBlocks(long attemptId) {
        return List.copyOf(blocksByAttempt.getOrDefault(attemptId, List.of()));
    }

    InputStream openBlock(BlockId block) {
        return store.getBytes(block).toInputStream();
    }

    /** Deletes the chunks, and rejects any more. Idempotent. */
    synchronized void close() {
        closed = true;
        blocksByAttempt.values().forEach(blocks -> blocks.forEach(store::remove));
        blocksByAttempt.clear();
    }

    private synchronized boolean add(ByteBuffer message) {
        int partition = message.getInt();
        long attemptId = message.getLong();
        long attemptRowBytes = message.getLong();
        long countedBytes = rowBytesByPartition.getOrDefault(partition, 0L);
        if (attemptRowBytes > countedBytes) {
            rowBytesByPartition.put(partition, attemptRowBytes);
            rowBytes += attemptRowBytes - countedBytes;
        }
        if (closed || rowBytes >= maxRowBytes) {
            return false;
        }
        BlockId block = new TempLocalBlockId(UUID.randomUUID());
        store.putBytes(block, new ChunkedByteBuffer(message.slice()));
        blocksByAttempt.computeIfAbsent(attemptId, _ -> new ArrayList<>()).add(block);
        return true;
    }
}
