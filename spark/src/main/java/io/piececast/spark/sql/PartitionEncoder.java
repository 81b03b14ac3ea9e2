package io.piececast.spark.sql;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.util.RpcUtils;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.reflect.ClassTag;

/**
 * Encodes a partition's rows in its task, and sends each full {@link Chunk} to the driver's {@link ChunkReceiver}. The
 * task's result names the attempt, so Spark decides which attempt's chunks count, as it does for any collected rows.
 */
record PartitionEncoder(String receiverName, KeyEncoder keyEncoder) implements Serializable {
    /** A result starts with the attempt's id, its number of sent chunks, and its statistics. Then comes a chunk. */
    static final int RESULT_HEADER_BYTES = Long.BYTES + Integer.BYTES + RowStatistics.BYTES;

    private static final int CHUNK_BYTES = 1_000_000;

    /** The results of all tasks together hold at most this much of records, so a small build side needs no message. */
    private static final int MAX_INLINE_BYTES = 4 << 20;

    /** Returns an RDD with one result for each partition of {@code rows}, which are {@link UnsafeRow}s. */
    RDD<byte[]> encode(RDD<InternalRow> rows) {
        return rows.mapPartitions(
                (scala.Function1<Iterator<InternalRow>, Iterator<byte[]>> & Serializable)
                        partition -> Iterator.single(new Attempt(this).encode(partition)),
                false,
                ClassTag.apply(byte[].class));
    }

    private static final class Attempt {
        private final PartitionEncoder job;
        private final KeyEncoding encoding;
        private final TaskContext task = requireNonNull(TaskContext.get());
        private final Chunk chunk = new Chunk();
        private @Nullable RpcEndpointRef receiver;
        private int sentCount;
        private long rowCount;
        private long nullKeyCount;
        private long keyedRowBytes;
        private int maxRowBytes;
        private long minKey = Long.MAX_VALUE;
        private long maxKey = Long.MIN_VALUE;

        Attempt(PartitionEncoder job) {
            this.job = job;
            this.encoding = job.keyEncoder().encoding();
        }

        byte[] encode(Iterator<InternalRow> rows) {
            try {
                Function<UnsafeRow, UnsafeRow> keys =
                        job.keyEncoder().projectionFactory().create();
                boolean isAccepted = true;
                while (isAccepted && rows.hasNext()) {
                    UnsafeRow row = (UnsafeRow) rows.next();
                    add(keys.apply(row), row);
                    isAccepted = chunk.getLength() < CHUNK_BYTES || send();
                }
                if (chunk.getLength() > MAX_INLINE_BYTES / task.numPartitions()) {
                    send();
                }
                ByteBuffer header = ByteBuffer.allocate(RESULT_HEADER_BYTES);
                header.putLong(task.taskAttemptId()).putInt(sentCount);
                new RowStatistics(rowCount, nullKeyCount, keyedRowBytes, maxRowBytes, minKey, maxKey).write(header);
                return chunk.drain(header.array());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private void add(UnsafeRow key, UnsafeRow row) {
            rowCount++;
            if (key.anyNull()) {
                nullKeyCount++;
                chunk.add(KeyEncoding.getArray(key), 0, Chunk.NULL_KEY, row);
                return;
            }
            chunk.add(KeyEncoding.getArray(key), encoding.getOffset(key), encoding.getLength(key), row);
            keyedRowBytes += row.getSizeInBytes();
            maxRowBytes = Math.max(maxRowBytes, row.getSizeInBytes());
            if (encoding == KeyEncoding.LONG) {
                minKey = Math.min(minKey, key.getLong(0));
                maxKey = Math.max(maxKey, key.getLong(0));
            }
        }

        /** Returns false once the driver has more rows than it may broadcast. */
        private boolean send() throws IOException {
            if (receiver == null) {
                SparkEnv env = SparkEnv.get();
                receiver = RpcUtils.makeDriverRef(job.receiverName(), env.conf(), env.rpcEnv());
            }
            sentCount++;
            byte[] message = chunk.drain(ChunkReceiver.createHeader(task, keyedRowBytes));
            return receiver.askSync(message, ClassTag.<Boolean>apply(Boolean.class));
        }
    }
}
