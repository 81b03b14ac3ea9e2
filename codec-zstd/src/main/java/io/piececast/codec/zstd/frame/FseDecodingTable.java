package io.piececast.codec.zstd.frame;

/** The states of an FSE decoder. Each is packed in one {@code long}, so that a step takes one load. Immutable. */
final class FseDecodingTable {
    final int accuracyLog;
    final long[] entries;

    /** A symbol stands for its baseline plus as many bits of the stream as {@code extraBits} gives. */
    FseDecodingTable(FseDistribution distribution, int[] baselines, int[] extraBits) {
        accuracyLog = distribution.accuracyLog();
        byte[] symbols = distribution.spreadSymbols();
        int[] nextRanks = distribution.countStates();
        entries = new long[symbols.length];
        for (int state = 0; state < symbols.length; state++) {
            int symbol = symbols[state];
            int rank = nextRanks[symbol]++;
            int stateBits = accuracyLog - FrameFormat.floorLog2(rank);
            long nextStateBase = ((long) rank << stateBits) - symbols.length;
            entries[state] =
                    (long) baselines[symbol] << 32 | nextStateBase << 16 | (long) extraBits[symbol] << 8 | stateBits;
        }
    }

    static int getBaseline(long entry) {
        return (int) (entry >>> 32);
    }

    static int getExtraBits(long entry) {
        return (int) entry >>> 8 & 0xFF;
    }

    static int getStateBits(long entry) {
        return (int) entry & 0xFF;
    }

    /** Uses the highest {@link #getStateBits} of {@code bits}. */
    static int getNextState(long entry, long bits) {
        return ((int) entry >>> 16) + BlockInput.takeBits(bits, getStateBits(entry));
    }
}
