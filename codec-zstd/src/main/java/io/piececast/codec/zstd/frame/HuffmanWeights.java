package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.BlockInput.peekBits;
import static io.piececast.codec.zstd.frame.BlockInput.takeBits;
import static io.piececast.codec.zstd.frame.FrameFormat.MAX_HUFFMAN_BITS;
import static io.piececast.codec.zstd.frame.FrameFormat.MAX_WEIGHT_ACCURACY_LOG;
import static io.piececast.codec.zstd.frame.FrameFormat.checkRange;
import static io.piececast.codec.zstd.frame.FrameFormat.floorLog2;

import java.io.IOException;
import java.util.Arrays;

/**
 * A Huffman code as a block describes it (RFC 8878, section 4.2.1). A symbol of weight {@code w > 0} has a code of
 * {@code maxBits + 1 - w} bits. The last symbol's weight is not stored, since it completes a power of two. Immutable.
 */
final class HuffmanWeights {
    private static final int MAX_STORED_COUNT = 255;
    private static final int MAX_DIRECT_COUNT = 128;

    /** A larger header byte is this plus a count of 4-bit weights. Any other is the length of an FSE stream. */
    private static final int MAX_FSE_BYTES = 127;

    private static final int[] WEIGHT_VALUES = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

    private final byte[] weights;
    private final int maxBits;

    /** Takes ownership of {@code weights}, which ends with a symbol that occurs. */
    HuffmanWeights(byte[] weights, int maxBits) {
        this.weights = weights;
        this.maxBits = maxBits;
    }

    static HuffmanWeights read(BlockInput input) throws IOException {
        byte[] weights = new byte[MAX_STORED_COUNT + 1];
        int header = input.readUnsigned(1);
        int count = header > MAX_FSE_BYTES
                ? readDirect(input, header - MAX_FSE_BYTES, weights)
                : readCompressed(input, header, weights);
        int total = 0;
        for (int symbol = 0; symbol < count; symbol++) {
            total += 1 << weights[symbol] >> 1;
        }
        checkRange("huffmanWeightSum", total, 1, (1 << MAX_HUFFMAN_BITS) - 1);
        int maxBits = floorLog2(total) + 1;
        int rest = (1 << maxBits) - total;
        if (Integer.bitCount(rest) != 1) {
            throw new IOException("huffmanWeightSum " + total + " leaves " + rest + ", which is not a power of two");
        }
        weights[count] = (byte) (floorLog2(rest) + 1);
        return new HuffmanWeights(Arrays.copyOf(weights, count + 1), maxBits);
    }

    /** Returns false, with the output's position undefined, if the format cannot describe this code. */
    boolean write(BlockOutput output) {
        int count = weights.length - 1;
        if (count > MAX_DIRECT_COUNT) {
            return writeCompressed(output, count);
        }
        output.writeUnsigned(MAX_FSE_BYTES + count, 1);
        for (int symbol = 0; symbol < count; symbol += 2) {
            output.writeUnsigned(weights[symbol] << 4 | (symbol + 1 < count ? weights[symbol + 1] : 0), 1);
        }
        return true;
    }

    int symbolCount() {
        return weights.length;
    }

    /** Returns 0 for a symbol that does not occur. */
    int getCodeLength(int symbol) {
        return weights[symbol] == 0 ? 0 : maxBits + 1 - weights[symbol];
    }

    /** Returns each symbol's code, padded with zeros on the right to {@link FrameFormat#MAX_HUFFMAN_BITS}. */
    int[] assignCodes() {
        int[] nextCodes = new int[MAX_HUFFMAN_BITS + 2];
        for (byte weight : weights) {
            nextCodes[weight + 1] += 1 << weight >> 1;
        }
        for (int weight = 1; weight < nextCodes.length; weight++) {
            nextCodes[weight] += nextCodes[weight - 1];
        }
        int[] codes = new int[weights.length];
        for (int symbol = 0; symbol < codes.length; symbol++) {
            codes[symbol] = nextCodes[weights[symbol]] << (MAX_HUFFMAN_BITS - maxBits);
            nextCodes[weights[symbol]] += 1 << weights[symbol] >> 1;
        }
        return codes;
    }

    private static int readDirect(BlockInput input, int count, byte[] weights) throws IOException {
        for (int symbol = 0; symbol < count; symbol += 2) {
            int pair = input.readUnsigned(1);
            weights[symbol] = (byte) (pair >> 4);
            weights[symbol + 1] = (byte) (pair & 15);
        }
        return count;
    }

    /** Two states alternate until one reads past the start of the stream. */
    private static int readCompressed(BlockInput input, int byteCount, byte[] weights) throws IOException {
        int end = input.position() + byteCount;
        FseDistribution distribution = FseDistribution.read(input, WEIGHT_VALUES.length, MAX_WEIGHT_ACCURACY_LOG);
        FseDecodingTable table = new FseDecodingTable(distribution, WEIGHT_VALUES, new int[WEIGHT_VALUES.length]);
        int startBit = input.position() * Byte.SIZE;
        int bitIndex = input.openBitstream(end - input.position());
        long bits = peekBits(input.array(), bitIndex);
        int state = takeBits(bits, table.accuracyLog);
        int otherState = takeBits(bits << table.accuracyLog, table.accuracyLog);
        bitIndex -= 2 * table.accuracyLog;
        int count = 0;
        do {
            checkRange("huffmanWeightCount", count + 2L, 2, MAX_STORED_COUNT);
            long entry = table.entries[state];
            weights[count++] = (byte) FseDecodingTable.getBaseline(entry);
            state = otherState;
            otherState = FseDecodingTable.getNextState(entry, peekBits(input.array(), bitIndex));
            bitIndex -= FseDecodingTable.getStateBits(entry);
        } while (bitIndex >= startBit);
        weights[count] = (byte) FseDecodingTable.getBaseline(table.entries[state]);
        return count + 1;
    }

    private boolean writeCompressed(BlockOutput output, int count) {
        int[] counts = new int[WEIGHT_VALUES.length];
        for (int symbol = 0; symbol < count; symbol++) {
            counts[weights[symbol]]++;
        }
        if (counts[weights[0]] == count) {
            // One symbol takes no bits, so the stream would have no end.
            return false;
        }
        int headerIndex = output.position();
        output.seek(headerIndex + 1);
        FseDistribution distribution = FseDistribution.normalize(counts, count, MAX_WEIGHT_ACCURACY_LOG);
        distribution.write(output);
        FseEncoder[] encoders = new FseEncoder[2];
        for (int symbol = count - 1; symbol >= 0; symbol--) {
            if (symbol >= count - 2) {
                encoders[symbol & 1] = new FseEncoder(distribution, weights[symbol]);
            } else {
                encoders[symbol & 1].encodeSymbol(weights[symbol], output);
            }
        }
        encoders[1].writeState(output);
        encoders[0].writeState(output);
        output.endBitstream();
        int byteCount = output.position() - headerIndex - 1;
        output.array()[headerIndex] = (byte) byteCount;
        return byteCount <= MAX_FSE_BYTES;
    }
}
