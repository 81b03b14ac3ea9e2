package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.FrameFormat.checkRange;
import static io.piececast.codec.zstd.frame.FrameFormat.floorLog2;

import java.io.IOException;

/** How many of an FSE table's states each symbol has (RFC 8878, section 4.1.1). Immutable. */
final class FseDistribution {
    private static final int MIN_ACCURACY_LOG = 5;

    /** The probability of a symbol that is rarer than one state. It gets one, at the end of the table. */
    private static final int LESS_THAN_ONE = -1;

    private final int accuracyLog;
    private final int[] probabilities;

    /** Takes ownership of {@code probabilities}, whose absolute values sum to {@code 1 << accuracyLog}. */
    FseDistribution(int accuracyLog, int... probabilities) {
        this.accuracyLog = accuracyLog;
        this.probabilities = probabilities;
    }

    static FseDistribution ofSingleSymbol(int symbol) {
        int[] probabilities = new int[symbol + 1];
        probabilities[symbol] = 1;
        return new FseDistribution(0, probabilities);
    }

    /** Scales {@code counts}, which sum to {@code total}. There must be a state for each symbol that occurs. */
    static FseDistribution normalize(int[] counts, int total, int accuracyLog) {
        int[] probabilities = new int[counts.length];
        int excess = -(1 << accuracyLog);
        for (int symbol = 0; symbol < counts.length; symbol++) {
            if (counts[symbol] > 0) {
                probabilities[symbol] = Math.max(1, ((counts[symbol] << accuracyLog) + total / 2) / total);
                excess += probabilities[symbol];
            }
        }
        for (; excess != 0; excess -= Integer.signum(excess)) {
            int largest = 0;
            for (int symbol = 1; symbol < counts.length; symbol++) {
                largest = probabilities[symbol] > probabilities[largest] ? symbol : largest;
            }
            probabilities[largest] -= Integer.signum(excess);
        }
        return new FseDistribution(accuracyLog, probabilities);
    }

    static FseDistribution read(BlockInput input, int symbolCount, int maxAccuracyLog) throws IOException {
        int accuracyLog = MIN_ACCURACY_LOG + peekForward(input, 0, 4);
        checkRange("accuracyLog", accuracyLog, MIN_ACCURACY_LOG, maxAccuracyLog);
        int[] probabilities = new int[symbolCount];
        int bitOffset = 4;
        int symbol = 0;
        for (int remaining = 1 << accuracyLog; remaining > 0; ) {
            checkRange("fseSymbol", symbol, 0, symbolCount - 1L);
            int shortBits = floorLog2(remaining + 1);
            int shortValueCount = (2 << shortBits) - 2 - remaining;
            int value = peekForward(input, bitOffset, shortBits);
            if (value < shortValueCount) {
                bitOffset += shortBits;
            } else {
                value += peekForward(input, bitOffset + shortBits, 1) * ((1 << shortBits) - shortValueCount);
                bitOffset += shortBits + 1;
            }
            probabilities[symbol++] = value - 1;
            remaining -= Math.abs(value - 1);
            for (int zeroCount = value == 1 ? 3 : 0; zeroCount == 3; bitOffset += 2) {
                zeroCount = peekForward(input, bitOffset, 2);
                symbol += zeroCount;
            }
        }
        input.skip(Math.ceilDiv(bitOffset, Byte.SIZE));
        return new FseDistribution(accuracyLog, probabilities);
    }

    void write(BlockOutput output) {
        output.writeBits((long) accuracyLog - MIN_ACCURACY_LOG, 4);
        int symbol = 0;
        for (int remaining = 1 << accuracyLog; remaining > 0; ) {
            int shortBits = floorLog2(remaining + 1);
            int shortValueCount = (2 << shortBits) - 2 - remaining;
            int value = probabilities[symbol++] + 1;
            output.writeBits(
                    value >> shortBits == 0 ? value : value + shortValueCount,
                    value < shortValueCount ? shortBits : shortBits + 1);
            remaining -= Math.abs(value - 1);
            for (int zeroCount = value == 1 ? 3 : 0; zeroCount == 3; ) {
                for (zeroCount = 0; zeroCount < 3 && probabilities[symbol] == 0; zeroCount++) {
                    symbol++;
                }
                output.writeBits(zeroCount, 2);
            }
        }
        output.alignToByte();
    }

    int accuracyLog() {
        return accuracyLog;
    }

    /** Returns a new array with the number of states of each symbol. */
    int[] countStates() {
        int[] stateCounts = new int[probabilities.length];
        for (int symbol = 0; symbol < stateCounts.length; symbol++) {
            stateCounts[symbol] = Math.abs(probabilities[symbol]);
        }
        return stateCounts;
    }

    /** Returns a new array with the symbol of each state. */
    byte[] spreadSymbols() {
        int size = 1 << accuracyLog;
        byte[] symbols = new byte[size];
        int end = size;
        for (int symbol = 0; symbol < probabilities.length; symbol++) {
            if (probabilities[symbol] == LESS_THAN_ONE) {
                symbols[--end] = (byte) symbol;
            }
        }
        int step = (size >> 1) + (size >> 3) + 3;
        int state = 0;
        for (int symbol = 0; symbol < probabilities.length; symbol++) {
            for (int i = 0; i < probabilities[symbol]; i++) {
                symbols[state] = (byte) symbol;
                do {
                    state = (state + step) & (size - 1);
                } while (state >= end);
            }
        }
        return symbols;
    }

    private static int peekForward(BlockInput input, int bitOffset, int bitCount) throws IOException {
        checkRange("fseHeaderLength", bitOffset >> 3, 0, input.remaining());
        long word = LittleEndian.getLong(input.array(), input.position() + (bitOffset >> 3));
        return (int) (word >>> (bitOffset & 7)) & ((1 << bitCount) - 1);
    }
}
