package io.piececast.spark.sql;

import com.google.common.collect.AbstractIterator;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.storage.BlockId;
import org.jspecify.annotations.Nullable;

/** The chunks of a job's rows on the driver's disk, in the order of their partitions. Closing deletes them. */
final class CollectedRows implements AutoCloseable {
    /** Spark's exchange drops the rows unread if there are too many. */
    private static final Cleaner CLEANER = Cleaner.create();

    private final List<Supplier<InputStream>> chunks = new ArrayList<>();
    private final Cleaner.Cleanable cleanable;
    private RowStatistics statistics = RowStatistics.EMPTY;

    private CollectedRows(ChunkReceiver receiver) {
        cleanable = CLEANER.register(this, receiver::close);
    }

    /**
     * Runs the job that {@code plan} returns. It fails as Spark's exchange does once the keyed rows reach {@code
     * maxRowBytes}.
     */
    static CollectedRows collect(
            SparkContext context,
            Function<PartitionEncoder, RDD<byte[]>> plan,
            KeyEncoder keyEncoder,
            long maxRowBytes) {
        SparkEnv env = context.env();
        String name = "piececast-rows-" + UUID.randomUUID();
        ChunkReceiver receiver = new ChunkReceiver(env, maxRowBytes);
        CollectedRows rows = new CollectedRows(receiver);
        RpcEndpointRef endpoint = env.rpcEnv().setupEndpoint(name, receiver);
        try {
            byte[][] results = (byte[][])
                    plan.apply(new PartitionEncoder(name, keyEncoder)).collect();
            if (receiver.getRowBytes() >= maxRowBytes) {
                CollectedRows.<RuntimeException>throwUnchecked(
                        QueryExecutionErrors.cannotBroadcastTableOverMaxTableBytesError(
                                maxRowBytes, receiver.getRowBytes()));
            }
            for (byte[] result : results) {
                rows.addPartition(result, receiver);
            }
            return rows;
        } catch (Throwable e) {
            rows.close();
            throw e;
        } finally {
            env.rpcEnv().stop(endpoint);
        }
    }

    /** Returns where the driver builds a table: a directory that Spark deletes with the context. */
    static Path getBuildDirectory() {
        return SparkEnv.get().blockManager().diskBlockManager().localDirs()[0].toPath();
    }

    RowStatistics getStatistics() {
        return statistics;
    }

    /** Loads each chunk in turn into one buffer. An interrupt ends it with a {@link CancellationException}. */
    Iterable<Chunk> readChunks() {
        return () -> new AbstractIterator<>() {
            private final Iterator<Supplier<InputStream>> sources = chunks.iterator();
            private final Chunk chunk = new Chunk();

            @Override
            protected @Nullable Chunk computeNext() {
                if (!sources.hasNext()) {
                    return endOfData();
                }
                if (Thread.currentThread().isInterrupted()) {
                    throw new CancellationException("Interrupted while reading the collected rows");
                }
                try {
                    chunk.load(sources.next().get());
                    return chunk;
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                } finally {
                    Reference.reachabilityFence(CollectedRows.this);
                }
            }
        };
    }

    @Override
    public void close() {
        cleanable.clean();
    }

    private void addPartition(byte[] result, ChunkReceiver receiver) {
        ByteBuffer header = ByteBuffer.wrap(result);
        long attemptId = header.getLong();
        int sentCount = header.getInt();
        statistics = statistics.plus(RowStatistics.read(header));
        List<BlockId> blocks = receiver.getBlocks(attemptId);
        if (blocks.size() != sentCount) {
            throw new IllegalStateException(
                    "Task " + attemptId + " sent " + sentCount + " chunks of rows, and " + blocks.size() + " arrived");
        }
        blocks.forEach(block -> chunks.add(() -> receiver.openBlock(block)));
        int offset = PartitionEncoder.RESULT_HEADER_BYTES;
        chunks.add(() -> new ByteArrayInputStream(result, offset, result.length - offset));
    }

    @SuppressWarnings("unchecked") // Spark's Scala callers declare no exceptions.
    private static <E extends Throwable> void throwUnchecked(Throwable failure) throws E {
        throw (E) failure;
    }
}
