package io.piececast.codec.zstd.frame;

import java.util.Arrays;

/** The code of one of the three numbers of a sequence (RFC 8878, section 3.1.1.3.2). Immutable. */
final class SequenceField {
    static final SequenceField LITERAL_LENGTH = new SequenceField(
            0,
            16,
            new int[] {1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
            9,
            new FseDistribution(6, new int[] {
                4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1,
                -1, -1
            }));

    /** The codes stop at 30, so that an offset fits in an {@code int}. */
    static final SequenceField OFFSET = new SequenceField(
            1,
            1,
            new int[] {
                1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
                29, 30
            },
            8,
            new FseDistribution(5, new int[] {
                1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1
            }));

    static final SequenceField MATCH_LENGTH = new SequenceField(
            3,
            32,
            new int[] {1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
            9,
            new FseDistribution(6, new int[] {
                1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1
            }));

    /** From this far above {@link #origin}, each code covers one power of two. */
    private static final int LOOKUP_SIZE = 128;

    final int maxAccuracyLog;
    final FseDistribution predefinedDistribution;
    final FseDecodingTable predefinedTable;

    /** Counted from this value, the large ranges start at powers of two. */
    private final int origin;

    private final int[] baselines;
    private final int[] extraBits;
    private final byte[] smallCodes = new byte[LOOKUP_SIZE + 1];

    /** The first {@code exactCodeCount} codes stand for one value each, and the others for consecutive ranges. */
    private SequenceField(
            int minValue, int exactCodeCount, int[] rangeBits, int maxAccuracyLog, FseDistribution predefined) {
        this.maxAccuracyLog = maxAccuracyLog;
        extraBits = new int[exactCodeCount + rangeBits.length];
        System.arraycopy(rangeBits, 0, extraBits, exactCodeCount, rangeBits.length);
        baselines = new int[extraBits.length];
        baselines[0] = minValue;
        for (int code = 1; code < baselines.length; code++) {
            baselines[code] = baselines[code - 1] + (1 << extraBits[code - 1]);
        }
        origin = baselines[baselines.length - 1] - Integer.highestOneBit(baselines[baselines.length - 1]);
        for (int code = 0; baselines[code] - origin <= LOOKUP_SIZE; code++) {
            Arrays.fill(smallCodes, baselines[code] - origin, smallCodes.length, (byte) code);
        }
        predefinedDistribution = predefined;
        predefinedTable = createDecodingTable(predefined);
    }

    int codeCount() {
        return baselines.length;
    }

    FseDecodingTable createDecodingTable(FseDistribution distribution) {
        return new FseDecodingTable(distribution, baselines, extraBits);
    }

    int findCode(int value) {
        int index = value - origin;
        return index < LOOKUP_SIZE
                ? smallCodes[index]
                : smallCodes[LOOKUP_SIZE] + FrameFormat.floorLog2(index / LOOKUP_SIZE);
    }

    void writeExtraBits(int code, int value, BlockOutput output) {
        output.writeBits(value - baselines[code], extraBits[code]);
    }
}
