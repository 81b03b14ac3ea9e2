package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.BlockInput.peekBits;
import static io.piececast.codec.zstd.frame.BlockInput.takeBits;
import static io.piececast.codec.zstd.frame.FrameFormat.LONG_SEQUENCE_COUNT;
import static io.piececast.codec.zstd.frame.FrameFormat.MODE_DESCRIBED;
import static io.piececast.codec.zstd.frame.FrameFormat.MODE_PREDEFINED;
import static io.piececast.codec.zstd.frame.FrameFormat.MODE_RLE;
import static io.piececast.codec.zstd.frame.FrameFormat.RECENT_OFFSET_COUNT;
import static io.piececast.codec.zstd.frame.FrameFormat.checkRange;
import static io.piececast.codec.zstd.frame.FseDecodingTable.getBaseline;
import static io.piececast.codec.zstd.frame.FseDecodingTable.getExtraBits;
import static io.piececast.codec.zstd.frame.FseDecodingTable.getNextState;
import static io.piececast.codec.zstd.frame.FseDecodingTable.getStateBits;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Decodes the sequences section of each block of a frame (RFC 8878, section 3.1.1.3.2). Not thread-safe. */
final class SequenceDecoder {
    /** Keeps each call short, so that a new JVM compiles the method and not only its running loop. */
    private static final int SEQUENCES_PER_CALL = 64;

    private @Nullable FseDecodingTable literalLengthTable;
    private @Nullable FseDecodingTable offsetTable;
    private @Nullable FseDecodingTable matchLengthTable;
    private int literalLengthState;
    private int offsetState;
    private int matchLengthState;
    private int startBit;
    private int bitIndex;
    private int firstOffset;
    private int secondOffset;
    private int thirdOffset;

    void startFrame() {
        literalLengthTable = null;
        offsetTable = null;
        matchLengthTable = null;
        firstOffset = 1;
        secondOffset = 4;
        thirdOffset = 8;
    }

    /** Consumes the rest of {@code input}, and executes each sequence on {@code output}. */
    void decodeSection(BlockInput input, FrameOutput output) throws IOException {
        int count = readCount(input);
        if (count == 0) {
            checkRange("unreadBlockBytes", input.remaining(), 0, 0);
            return;
        }
        int modes = input.readUnsigned(1);
        checkRange("reservedModeBits", modes & 3, 0, 0);
        literalLengthTable = readTable(input, modes >> 6, SequenceField.LITERAL_LENGTH, literalLengthTable);
        offsetTable = readTable(input, modes >> 4 & 3, SequenceField.OFFSET, offsetTable);
        matchLengthTable = readTable(input, modes >> 2 & 3, SequenceField.MATCH_LENGTH, matchLengthTable);

        startBit = input.position() * Byte.SIZE;
        bitIndex = input.openBitstream(input.remaining());
        byte[] source = input.array();
        literalLengthState = readState(source, literalLengthTable);
        offsetState = readState(source, offsetTable);
        matchLengthState = readState(source, matchLengthTable);
        for (int remaining = count; remaining > 0; remaining -= SEQUENCES_PER_CALL) {
            decodeBatch(
                    source,
                    literalLengthTable.entries,
                    offsetTable.entries,
                    matchLengthTable.entries,
                    remaining,
                    output);
        }
        checkRange("unreadSequenceBits", bitIndex - startBit, 0, 0);
    }

    private void decodeBatch(
            byte[] source,
            long[] literalLengths,
            long[] offsets,
            long[] matchLengths,
            int remaining,
            FrameOutput output)
            throws IOException {
        int index = bitIndex;
        for (int left = remaining; left > Math.max(0, remaining - SEQUENCES_PER_CALL); left--) {
            if (index < startBit) {
                throw new IOException("the bitstream ends " + left + " sequences early");
            }
            long literalEntry = literalLengths[literalLengthState];
            long offsetEntry = offsets[offsetState];
            long matchEntry = matchLengths[matchLengthState];

            long bits = peekBits(source, index);
            int offsetValue = getBaseline(offsetEntry) + takeBits(bits, getExtraBits(offsetEntry));
            bits <<= getExtraBits(offsetEntry);
            int matchLength = getBaseline(matchEntry) + takeBits(bits, getExtraBits(matchEntry));
            index -= getExtraBits(offsetEntry) + getExtraBits(matchEntry);

            bits = peekBits(source, index);
            int literalLength = getBaseline(literalEntry) + takeBits(bits, getExtraBits(literalEntry));
            index -= getExtraBits(literalEntry);
            if (left > 1) {
                bits <<= getExtraBits(literalEntry);
                literalLengthState = getNextState(literalEntry, bits);
                bits <<= getStateBits(literalEntry);
                matchLengthState = getNextState(matchEntry, bits);
                bits <<= getStateBits(matchEntry);
                offsetState = getNextState(offsetEntry, bits);
                index -= getStateBits(literalEntry) + getStateBits(matchEntry) + getStateBits(offsetEntry);
            }
            output.executeSequence(literalLength, resolveOffset(offsetValue, literalLength), matchLength);
        }
        bitIndex = index;
    }

    /** Returns the offset, and moves it to the front of the recent ones. */
    private int resolveOffset(int offsetValue, int literalLength) {
        int offset = offsetValue - RECENT_OFFSET_COUNT;
        if (offset <= 0) {
            int rank = literalLength == 0 ? offsetValue + 1 : offsetValue;
            if (rank == 1) {
                return firstOffset;
            }
            offset = rank == 2 ? secondOffset : rank == 3 ? thirdOffset : firstOffset - 1;
            thirdOffset = rank == 2 ? thirdOffset : secondOffset;
        } else {
            thirdOffset = secondOffset;
        }
        secondOffset = firstOffset;
        firstOffset = offset;
        return offset;
    }

    private int readState(byte[] source, FseDecodingTable table) {
        int state = takeBits(peekBits(source, bitIndex), table.accuracyLog);
        bitIndex -= table.accuracyLog;
        return state;
    }

    private static int readCount(BlockInput input) throws IOException {
        int firstByte = input.readUnsigned(1);
        if (firstByte < 128) {
            return firstByte;
        }
        return firstByte < 255
                ? ((firstByte - 128) << 8) + input.readUnsigned(1)
                : LONG_SEQUENCE_COUNT + input.readUnsigned(2);
    }

    private static FseDecodingTable readTable(
            BlockInput input, int mode, SequenceField field, @Nullable FseDecodingTable previous) throws IOException {
        return switch (mode) {
            case MODE_PREDEFINED -> field.predefinedTable;
            case MODE_RLE -> {
                int code = input.readUnsigned(1);
                checkRange("sequenceCode", code, 0, field.codeCount() - 1L);
                yield field.createDecodingTable(FseDistribution.ofSingleSymbol(code));
            }
            case MODE_DESCRIBED ->
                field.createDecodingTable(FseDistribution.read(input, field.codeCount(), field.maxAccuracyLog));
            default -> {
                if (previous == null) {
                    throw new IOException("the first sequences of the frame repeat an FSE table");
                }
                yield previous;
            }
        };
    }
}
