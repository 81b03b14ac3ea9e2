package io.piececast.core.swarm.policy;

import java.util.OptionalLong;

/**
 * Chooses the size of a broadcast's pieces. Large pieces save CPU and compress better, but a transfer ends later than the
 * link allows by the time of the 8 to 32 pieces that are still being relayed.
 *
 * @param receiverCount how many receivers are expected, or 0 if that is unknown
 * @param earlierSwarmCount how many values the origin has sent through a swarm, which tells how new the JVMs probably are
 */
public record PieceSizePolicy(int receiverCount, int earlierSwarmCount) {
    /** For an origin's first broadcast. */
    public static final PieceSizePolicy INITIAL = new PieceSizePolicy(0, 0);

    private static final int MIN_PIECE_SIZE = 32 << 10;
    private static final int DEFAULT_PIECE_SIZE = 64 << 10;
    private static final int EFFICIENT_PIECE_SIZE = 256 << 10;
    private static final int MAX_FIRST_PIECE_SIZE = 512 << 10;
    private static final int MAX_PIECE_SIZE = 1 << 20;
    private static final int FEW_RECEIVERS = 4;

    /** Up to this many, each receiver has half of the others as neighbours, so a piece takes one or two hops. */
    private static final int MAX_SHALLOW_SWARM = 17;

    private static final int PIPELINED_PIECE_COUNT = 1024;

    /** A piece costs a new JVM about 2.5 ms, in which a link of 400 Mbit/s sends this much for each of 16 relayed ones. */
    private static final int FIRST_PIECE_COST_BYTES = 8 << 10;

    private static final int COST_DECAY_FACTOR = 8;
    private static final int COLD_SWARM_COUNT = 2;

    /** Returns a power of 2. */
    public int choosePieceSize(OptionalLong size) {
        // Up to two pieces arrive in one round trip.
        if (size.isPresent() && size.getAsLong() <= 2 * DEFAULT_PIECE_SIZE) {
            return DEFAULT_PIECE_SIZE;
        }
        return Math.max(chooseForPipeline(size), earlierSwarmCount < COLD_SWARM_COUNT ? chooseForNewJvms(size) : 0);
    }

    /** Past the size at which pieces cost little, they grow only to keep their number near four times the target. */
    private int chooseForPipeline(OptionalLong size) {
        int targetCount = receiverCount > MAX_SHALLOW_SWARM
                ? PIPELINED_PIECE_COUNT
                : PIPELINED_PIECE_COUNT / (receiverCount > FEW_RECEIVERS || receiverCount == 0 ? 2 : 4);
        if (size.isEmpty()) {
            return targetCount < PIPELINED_PIECE_COUNT ? 2 * DEFAULT_PIECE_SIZE : DEFAULT_PIECE_SIZE;
        }
        long bytes = Math.min(size.getAsLong(), 1L << 50) * 3 / 2;
        long share = Math.max(Math.min(bytes / targetCount, EFFICIENT_PIECE_SIZE), bytes / (4L * targetCount));
        return Math.clamp(Long.highestOneBit(share), MIN_PIECE_SIZE, MAX_PIECE_SIZE);
    }

    /**
     * A new JVM interprets the code for each piece, and compiles it after 200 calls. The square root minimizes the sum of
     * that cost and the time of the last pieces.
     */
    private int chooseForNewJvms(OptionalLong size) {
        if (size.isEmpty()) {
            return EFFICIENT_PIECE_SIZE;
        }
        double costBytes = FIRST_PIECE_COST_BYTES / Math.pow(COST_DECAY_FACTOR, earlierSwarmCount);
        long optimum = (long) Math.sqrt(size.getAsLong() * costBytes);
        return (int) Math.min(Long.highestOneBit(optimum * 3 / 2), MAX_FIRST_PIECE_SIZE);
    }
}
