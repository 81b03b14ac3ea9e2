package io.piececast.core.swarm.protocol;

import com.google.common.util.concurrent.MoreExecutors;
import io.piececast.core.chunk.PieceSet;
import io.piececast.core.swarm.protocol.Message.Piece;
import io.piececast.core.swarm.protocol.Message.Reject;
import io.piececast.runtime.net.Channel;
import io.piececast.runtime.net.PeerConnection;
import io.piececast.runtime.net.Upload;
import io.piececast.spi.BlockLease;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;

/** Queues one {@link PieceSet}'s pieces on connections, which load them without the lock. */
final class PieceUploader {
    /** Bounds the threads that one broadcast can occupy while its store is slow. */
    private static final int MAX_CONCURRENT_LOADS = 4;

    private final BroadcastChannel channel;
    private final PieceSet pieceSet;
    private final Executor loadExecutor;
    private final IntConsumer onPieceLost;

    /** Created on first use, since most pieces are in memory. Guarded by its own monitor. */
    private final Map<Integer, Executor> sequentialExecutors = new HashMap<>();

    /** {@code onPieceLost} is called under the lock. */
    PieceUploader(BroadcastChannel channel, PieceSet pieceSet, Executor loadExecutor, IntConsumer onPieceLost) {
        this.channel = channel;
        this.pieceSet = pieceSet;
        this.loadExecutor = loadExecutor;
        this.onPieceLost = onPieceLost;
    }

    void upload(PeerConnection connection, int index, long mask, boolean pushed) {
        if (!connection.addUpload(new PieceUpload(this, index, mask, pushed))) {
            channel.send(connection, new Reject(index));
        }
    }

    /** A piece that is being loaded or was sent answers its request. Otherwise a rejection does. */
    void cancel(PeerConnection connection, int index) {
        if (connection.removeUploads(upload -> upload instanceof PieceUpload piece
                && piece.uploader == this
                && piece.index == index
                && !piece.pushed)) {
            channel.send(connection, new Reject(index));
        }
    }

    void cancelAll(PeerConnection connection) {
        connection.removeUploads(upload -> upload instanceof PieceUpload piece && piece.uploader == this);
    }

    private record PieceUpload(PieceUploader uploader, int index, long mask, boolean pushed) implements Upload {
        @Override
        public Channel channel() {
            return uploader.channel.channel();
        }

        @Override
        public Optional<BlockLease> loadIfInMemory() {
            return lease(true);
        }

        @Override
        public Optional<BlockLease> load() {
            return lease(false);
        }

        /** There is no caller to throw to, so a failure of a codec or a format counts as a lost piece. */
        private Optional<BlockLease> lease(boolean inMemoryOnly) {
            try {
                return uploader.pieceSet.source().lease(index, mask, inMemoryOnly);
            } catch (RuntimeException | OutOfMemoryError e) {
                EventReporter.LOG.log(System.Logger.Level.WARNING, "Cannot serve piece " + index, e);
                return Optional.empty();
            }
        }

        @Override
        public Executor loadExecutor() {
            synchronized (uploader.sequentialExecutors) {
                return uploader.sequentialExecutors.computeIfAbsent(
                        index % MAX_CONCURRENT_LOADS, _ -> MoreExecutors.newSequentialExecutor(uploader.loadExecutor));
            }
        }

        @Override
        public ByteBuffer createMessage(boolean loaded) {
            if (!loaded && uploader.pieceSet.failure().isEmpty()) {
                uploader.onPieceLost.accept(index);
            }
            return MessageCodec.encode(loaded ? new Piece(index, pushed) : new Reject(index));
        }
    }
}
