package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.BlockInput.peekBits;
import static io.piececast.codec.zstd.frame.FrameFormat.MAX_HUFFMAN_BITS;
import static io.piececast.codec.zstd.frame.FrameFormat.checkRange;

import java.io.IOException;
import java.util.Arrays;

/** Decodes Huffman-coded literals by table lookup. Not thread-safe. */
final class HuffmanDecoder {
    private static final int INDEX_SHIFT = Long.SIZE - MAX_HUFFMAN_BITS;
    private static final int SYMBOLS_PER_PEEK = 5;

    /** Keeps each call short, so that a new JVM compiles the method and not only its running loop. */
    private static final int SYMBOLS_PER_CALL = 40 * SYMBOLS_PER_PEEK;

    /** The symbol in the high byte, and its code's length in the low byte. */
    private final short[] table = new short[1 << MAX_HUFFMAN_BITS];

    private final int[] startBits = new int[4];
    private final int[] bitIndexes = new int[4];

    void loadTable(HuffmanWeights weights) {
        int[] codes = weights.assignCodes();
        for (int symbol = 0; symbol < codes.length; symbol++) {
            int length = weights.getCodeLength(symbol);
            if (length > 0) {
                int end = codes[symbol] + (table.length >> length);
                Arrays.fill(table, codes[symbol], end, (short) (symbol << 8 | length));
            }
        }
    }

    /** Decodes {@code count} symbols from the input up to the position {@code end}. */
    void decodeOneStream(BlockInput input, int end, byte[] target, int count) throws IOException {
        openStream(0, input, end - input.position());
        finishStream(0, input.array(), target, 0, count);
    }

    /** As {@link #decodeOneStream}, for a jump table and four streams. */
    void decodeFourStreams(BlockInput input, int end, byte[] target, int count) throws IOException {
        int[] lengths = {input.readUnsigned(2), input.readUnsigned(2), input.readUnsigned(2)};
        for (int stream = 0; stream < 4; stream++) {
            openStream(stream, input, stream < 3 ? lengths[stream] : end - input.position());
        }
        int quarter = Math.ceilDiv(count, 4);
        int lastCount = count - 3 * quarter;
        checkRange("lastStreamSymbolCount", lastCount, 0, quarter);
        int interleavedCount = lastCount - lastCount % SYMBOLS_PER_PEEK;
        for (int from = 0; from < interleavedCount; from += SYMBOLS_PER_CALL) {
            decodeInterleaved(
                    input.array(), target, quarter, from, Math.min(from + SYMBOLS_PER_CALL, interleavedCount));
        }
        for (int stream = 0; stream < 4; stream++) {
            int start = stream * quarter;
            finishStream(stream, input.array(), target, start + interleavedCount, Math.min(start + quarter, count));
        }
    }

    private void openStream(int stream, BlockInput input, int byteCount) throws IOException {
        startBits[stream] = input.position() * Byte.SIZE;
        bitIndexes[stream] = input.openBitstream(byteCount);
    }

    /** Each lookup depends on the one before it in its stream, so four streams at once fill the pipeline. */
    private void decodeInterleaved(byte[] source, byte[] target, int quarter, int from, int to) throws IOException {
        int index0 = bitIndexes[0];
        int index1 = bitIndexes[1];
        int index2 = bitIndexes[2];
        int index3 = bitIndexes[3];
        for (int i = from; i < to; i += SYMBOLS_PER_PEEK) {
            if (Math.min(Math.min(index0, index1), Math.min(index2, index3)) < startBits[0]) {
                throw new IOException("a Huffman stream ends before symbol " + i);
            }
            index0 = decodeGroup(source, index0, target, i);
            index1 = decodeGroup(source, index1, target, i + quarter);
            index2 = decodeGroup(source, index2, target, i + 2 * quarter);
            index3 = decodeGroup(source, index3, target, i + 3 * quarter);
        }
        bitIndexes[0] = index0;
        bitIndexes[1] = index1;
        bitIndexes[2] = index2;
        bitIndexes[3] = index3;
    }

    private int decodeGroup(byte[] source, int bitIndex, byte[] target, int offset) {
        long bits = peekBits(source, bitIndex);
        int entrySum = 0;
        for (int i = 0; i < SYMBOLS_PER_PEEK; i++) {
            int entry = table[(int) (bits >>> INDEX_SHIFT)];
            target[offset + i] = (byte) (entry >> 8);
            // A shift uses only the low 6 bits, which hold the length.
            bits <<= entry;
            entrySum += entry;
        }
        return bitIndex - (entrySum & 0xFF);
    }

    private void finishStream(int stream, byte[] source, byte[] target, int from, int to) throws IOException {
        int bitIndex = bitIndexes[stream];
        int i = from;
        for (; i < to && bitIndex > startBits[stream]; i++) {
            int entry = table[(int) (peekBits(source, bitIndex) >>> INDEX_SHIFT)];
            target[i] = (byte) (entry >> 8);
            bitIndex -= entry & 0xFF;
        }
        checkRange("missingHuffmanSymbols", to - i, 0, 0);
        checkRange("unreadHuffmanBits", bitIndex - startBits[stream], 0, 0);
    }
}
