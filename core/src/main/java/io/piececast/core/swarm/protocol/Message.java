package io.piececast.core.swarm.protocol;

import io.piececast.core.chunk.ChunkSource;
import io.piececast.core.swarm.policy.PeerContact;
import java.net.InetSocketAddress;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The messages of one broadcast's channel. {@link MessageCodec} defines their bytes. */
sealed interface Message {
    /** A message that a {@link Download} handles. */
    sealed interface PeerMessage extends Message {}

    /**
     * To the origin. A receiver that is not {@code swarming} only subscribes to unpersist and destroy. One that is
     * {@code selective} gets no push before its {@link Needs}.
     */
    record Join(
            boolean swarming,
            boolean selective,
            int firstMissingIndex,
            @Nullable InetSocketAddress address) implements Message {}

    /** From the origin. {@code epoch} counts unpersists; pieces below {@code frontier} have been pushed. */
    record JoinResponse(int epoch, int frontier, List<PeerContact> neighbours) implements Message {}

    /** To the origin: the pieces that a receiver has, and the masks of those that it needs only in part. */
    record Needs(BitSet present, Map<Integer, Long> masks) implements Message {
        static final int MAX_MASK_COUNT = 1 << 16;
    }

    /** From the origin: a joining receiver has replaced the edge to this neighbour. */
    record DropPeer(UUID nodeId) implements PeerMessage {}

    /** To the origin: a pushed piece has arrived. {@code kibPerSecond} is the receiver's download rate. */
    record Ack(int index, int kibPerSecond) implements Message {}

    /** To the origin: destroy, or with a null {@code destroyCallSite} unpersist. */
    record Release(
            int requestId, boolean blocking, @Nullable String destroyCallSite) implements Message {}

    /** From the origin: the {@link Release} is done, or was {@code rejected} and changed nothing there. */
    record Released(int requestId, boolean rejected) implements Message {}

    /** From the origin. */
    record Unpersist(int epoch) implements Message {}

    /** To the origin: the receiver has applied that epoch's {@link Unpersist}. */
    record Unpersisted(int epoch) implements Message {}

    /** From the origin. */
    record Destroyed(String callSite) implements Message {}

    /** Between neighbours: all pieces that the sender has. */
    record Bitmap(BitSet indexes) implements PeerMessage {}

    /** Between neighbours: pieces that the sender has verified since. */
    record Have(List<Integer> indexes) implements PeerMessage {}

    /** Answered by one {@link Piece} or {@link Reject}. {@code mask} is as for {@link ChunkSource#lease}. */
    record Request(int index, long mask, boolean bypassRateLimit) implements PeerMessage {}

    record Cancel(int index) implements PeerMessage {}

    record Reject(int index) implements PeerMessage {}

    /** The encrypted piece is the frame's payload. */
    record Piece(int index, boolean pushed) implements PeerMessage {}

    /** Messages with no fields. */
    enum Signal implements PeerMessage {
        /** To the origin: too few neighbours respond. */
        NEED_NEIGHBOURS,
        /** To the origin: stop pushing. */
        ALL_PIECES_RECEIVED,
        /** To the origin: the receiver holds neither pieces nor a value. */
        LEAVE,
        /** To a new neighbour. It precedes the {@link Bitmap}, which may exceed the frame limit before authentication. */
        PEER_HELLO,
        PEER_HELLO_ACK,
        /** To a neighbour: the sender serves it no more pieces. */
        PEER_CLOSE,
        /** To the origin: the receiver has decoded the value. */
        VALUE_READ
    }
}
