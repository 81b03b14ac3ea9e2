package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.FrameFormat.LONG_SEQUENCE_COUNT;
import static io.piececast.codec.zstd.frame.FrameFormat.MODE_DESCRIBED;
import static io.piececast.codec.zstd.frame.FrameFormat.MODE_PREDEFINED;
import static io.piececast.codec.zstd.frame.FrameFormat.MODE_RLE;
import static io.piececast.codec.zstd.frame.SequenceField.LITERAL_LENGTH;
import static io.piececast.codec.zstd.frame.SequenceField.MATCH_LENGTH;
import static io.piececast.codec.zstd.frame.SequenceField.OFFSET;

/** Writes a block's sequences section (RFC 8878, section 3.1.1.3.2). */
final class SequenceEncoder {
    /** For fewer sequences, describing a table costs more than it saves. */
    private static final int MIN_COUNT_FOR_TABLE = 64;

    /** Gives a state to each of the 53 match length codes. */
    private static final int MIN_ACCURACY_LOG = 6;

    private SequenceEncoder() {}

    static void writeSection(SequenceBuffer sequences, BlockOutput output) {
        int count = sequences.sequenceCount;
        writeCount(count, output);
        if (count == 0) {
            return;
        }
        int modesIndex = output.position();
        output.seek(modesIndex + 1);
        FieldEncoder literalLengths = new FieldEncoder(LITERAL_LENGTH, sequences.literalLengths, count, output);
        FieldEncoder offsets = new FieldEncoder(OFFSET, sequences.offsetValues, count, output);
        FieldEncoder matchLengths = new FieldEncoder(MATCH_LENGTH, sequences.matchLengths, count, output);
        output.array()[modesIndex] = (byte) (literalLengths.mode << 6 | offsets.mode << 4 | matchLengths.mode << 2);

        // Everything is in the reverse of the order in which the decoder reads it.
        for (int i = count - 1; i >= 0; i--) {
            if (i < count - 1) {
                offsets.writeCode(i, output);
                matchLengths.writeCode(i, output);
                literalLengths.writeCode(i, output);
            }
            literalLengths.writeExtraBits(i, output);
            matchLengths.writeExtraBits(i, output);
            offsets.writeExtraBits(i, output);
        }
        matchLengths.fse.writeState(output);
        offsets.fse.writeState(output);
        literalLengths.fse.writeState(output);
        output.endBitstream();
    }

    private static void writeCount(int count, BlockOutput output) {
        if (count < 128) {
            output.writeUnsigned(count, 1);
        } else if (count < LONG_SEQUENCE_COUNT) {
            output.writeUnsigned(128 + (count >> 8), 1);
            output.writeUnsigned(count, 1);
        } else {
            output.writeUnsigned(255, 1);
            output.writeUnsigned(count - LONG_SEQUENCE_COUNT, 2);
        }
    }

    /** One field of every sequence of the block. */
    private static final class FieldEncoder {
        private final SequenceField field;
        private final int[] values;
        private final byte[] codes;
        private final int mode;
        private final FseEncoder fse;

        /** Chooses the table, and writes its description to {@code output}. */
        FieldEncoder(SequenceField field, int[] values, int count, BlockOutput output) {
            this.field = field;
            this.values = values;
            codes = new byte[count];
            int[] counts = assignCodes();
            FseDistribution distribution;
            if (counts[codes[0]] == count) {
                mode = MODE_RLE;
                distribution = FseDistribution.ofSingleSymbol(codes[0]);
                output.writeBytes(codes, 1);
            } else if (count < MIN_COUNT_FOR_TABLE) {
                mode = MODE_PREDEFINED;
                distribution = field.predefinedDistribution;
            } else {
                mode = MODE_DESCRIBED;
                int accuracyLog = Math.clamp(FrameFormat.floorLog2(count) - 1L, MIN_ACCURACY_LOG, field.maxAccuracyLog);
                distribution = FseDistribution.normalize(counts, count, accuracyLog);
                distribution.write(output);
            }
            fse = new FseEncoder(distribution, codes[count - 1]);
        }

        /** Returns how often each code occurs. */
        private int[] assignCodes() {
            int[] counts = new int[field.codeCount()];
            for (int i = 0; i < codes.length; i++) {
                codes[i] = (byte) field.findCode(values[i]);
                counts[codes[i]]++;
            }
            return counts;
        }

        void writeCode(int index, BlockOutput output) {
            fse.encodeSymbol(codes[index], output);
        }

        void writeExtraBits(int index, BlockOutput output) {
            field.writeExtraBits(codes[index], values[index], output);
        }
    }
}
