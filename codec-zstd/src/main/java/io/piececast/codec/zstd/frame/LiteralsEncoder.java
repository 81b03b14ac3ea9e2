package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.FrameFormat.JUMP_TABLE_BYTES;
import static io.piececast.codec.zstd.frame.FrameFormat.MAX_HUFFMAN_BITS;
import static io.piececast.codec.zstd.frame.FrameFormat.TYPE_COMPRESSED;
import static io.piececast.codec.zstd.frame.FrameFormat.TYPE_RAW;
import static io.piececast.codec.zstd.frame.FrameFormat.TYPE_RLE;

/** Writes a block's literals section (RFC 8878, section 3.1.1.3.1), always with the widest size fields. */
final class LiteralsEncoder {
    private static final int WIDEST_SIZE_FORMAT = 3 << 2;
    private static final int PLAIN_HEADER_BYTES = 3;
    private static final int HUFFMAN_HEADER_BYTES = 5;
    private static final int HUFFMAN_SIZE_BITS = 18;
    private static final int MIN_HUFFMAN_COUNT = 64;

    private LiteralsEncoder() {}

    static void writeSection(byte[] literals, int count, BlockOutput output) {
        int start = output.position();
        if (count >= MIN_HUFFMAN_COUNT) {
            int[] counts = countSymbols(literals, count);
            if (counts[literals[0] & 0xFF] == count) {
                output.writeUnsigned(TYPE_RLE | WIDEST_SIZE_FORMAT | count << 4, PLAIN_HEADER_BYTES);
                output.writeBytes(literals, 1);
                return;
            }
            if (writeHuffman(literals, count, counts, output) && output.position() - start < count) {
                return;
            }
        }
        output.seek(start);
        output.writeUnsigned(TYPE_RAW | WIDEST_SIZE_FORMAT | count << 4, PLAIN_HEADER_BYTES);
        output.writeBytes(literals, count);
    }

    private static int[] countSymbols(byte[] literals, int count) {
        int[] counts = new int[256];
        for (int i = 0; i < count; i++) {
            counts[literals[i] & 0xFF]++;
        }
        return counts;
    }

    /** Returns false, with the output's position undefined, if the code would save too little. */
    private static boolean writeHuffman(byte[] literals, int count, int[] counts, BlockOutput output) {
        HuffmanWeights weights = HuffmanTreeBuilder.buildWeights(counts, count);
        int[] paddedCodes = weights.assignCodes();
        // The code above its length.
        int[] entries = new int[counts.length];
        int bitCount = 0;
        for (int symbol = 0; symbol < weights.symbolCount(); symbol++) {
            int length = weights.getCodeLength(symbol);
            entries[symbol] = paddedCodes[symbol] >> (MAX_HUFFMAN_BITS - length) << 8 | length;
            bitCount += length * counts[symbol];
        }
        int headerIndex = output.position();
        output.seek(headerIndex + HUFFMAN_HEADER_BYTES);
        if (bitCount / Byte.SIZE > count - count / 64 || !weights.write(output)) {
            return false;
        }
        int jumpTableIndex = output.position();
        output.seek(jumpTableIndex + JUMP_TABLE_BYTES);
        int quarter = Math.ceilDiv(count, 4);
        for (int stream = 0; stream < 4; stream++) {
            int streamStart = output.position();
            writeStream(literals, stream * quarter, Math.min((stream + 1) * quarter, count), entries, output);
            if (stream < 3) {
                LittleEndian.putUnsigned(
                        output.array(), jumpTableIndex + 2 * stream, output.position() - streamStart, 2);
            }
        }
        long compressedSize = (long) output.position() - headerIndex - HUFFMAN_HEADER_BYTES;
        long header = TYPE_COMPRESSED | WIDEST_SIZE_FORMAT | (count | compressedSize << HUFFMAN_SIZE_BITS) << 4;
        LittleEndian.putUnsigned(output.array(), headerIndex, header, HUFFMAN_HEADER_BYTES);
        return true;
    }

    private static void writeStream(byte[] literals, int from, int to, int[] entries, BlockOutput output) {
        int end = to;
        for (; end - from >= 4; end -= 4) {
            long bits = 0;
            int bitCount = 0;
            for (int i = 1; i <= 4; i++) {
                int entry = entries[literals[end - i] & 0xFF];
                bits |= (long) (entry >> 8) << bitCount;
                bitCount += entry & 0xFF;
            }
            output.writeBits(bits, bitCount);
        }
        while (end > from) {
            int entry = entries[literals[--end] & 0xFF];
            output.writeBits(entry >> 8, entry & 0xFF);
        }
        output.endBitstream();
    }
}
