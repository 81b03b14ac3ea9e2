package io.piececast.codec.zstd.frame;

/** One state of an FSE encoder. It takes the symbols in reverse, from the last to the first. Not thread-safe. */
final class FseEncoder {
    private final int accuracyLog;
    private final int[] stateCounts;
    private final int[] firstIndexes;
    private final int[] statesBySymbol;

    /** The decoder's state plus the table's size. */
    private int state;

    FseEncoder(FseDistribution distribution, int lastSymbol) {
        accuracyLog = distribution.accuracyLog();
        stateCounts = distribution.countStates();
        firstIndexes = new int[stateCounts.length];
        for (int symbol = 1; symbol < stateCounts.length; symbol++) {
            firstIndexes[symbol] = firstIndexes[symbol - 1] + stateCounts[symbol - 1];
        }
        byte[] symbols = distribution.spreadSymbols();
        int[] nextIndexes = firstIndexes.clone();
        statesBySymbol = new int[symbols.length];
        for (int i = 0; i < symbols.length; i++) {
            statesBySymbol[nextIndexes[symbols[i]]++] = symbols.length + i;
        }
        // A symbol's first state reads the most bits. Huffman weights end where that read overruns the stream.
        state = statesBySymbol[firstIndexes[lastSymbol]];
    }

    void encodeSymbol(int symbol, BlockOutput output) {
        int stateCount = stateCounts[symbol];
        int bitCount = accuracyLog - FrameFormat.floorLog2(stateCount);
        bitCount -= ((state >> bitCount) - stateCount) >>> 31;
        output.writeBits(state & ((1 << bitCount) - 1), bitCount);
        state = statesBySymbol[firstIndexes[symbol] + (state >> bitCount) - stateCount];
    }

    void writeState(BlockOutput output) {
        output.writeBits(state & ((1 << accuracyLog) - 1), accuracyLog);
    }
}
