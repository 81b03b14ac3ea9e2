package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.FrameFormat.MAX_BLOCK_BYTES;
import static io.piececast.codec.zstd.frame.FrameFormat.TYPE_COMPRESSED;
import static io.piececast.codec.zstd.frame.FrameFormat.TYPE_RAW;
import static io.piececast.codec.zstd.frame.FrameFormat.TYPE_RLE;
import static io.piececast.codec.zstd.frame.FrameFormat.checkRange;

import java.io.IOException;
import java.util.Arrays;

/** Decodes the literals section of each block of a frame (RFC 8878, section 3.1.1.3.1). Not thread-safe. */
final class LiteralsDecoder {
    /** The literals are followed by this many readable bytes, so that short runs are copied as whole words. */
    static final int PADDING = 2 * Long.BYTES;

    private final HuffmanDecoder huffman = new HuffmanDecoder();
    private final byte[] literals = new byte[MAX_BLOCK_BYTES + PADDING];
    private boolean hasTable;

    void startFrame() {
        hasTable = false;
    }

    /** Holds the literals until the next call of {@link #decodeSection}. */
    byte[] array() {
        return literals;
    }

    /** Returns the number of literals. */
    int decodeSection(BlockInput input) throws IOException {
        int firstByte = input.readUnsigned(1);
        int type = firstByte & 3;
        int sizeFormat = firstByte >> 2 & 3;
        if (type != TYPE_RAW && type != TYPE_RLE) {
            return decodeHuffman(input, firstByte, sizeFormat, type == TYPE_COMPRESSED);
        }
        int count = switch (sizeFormat) {
            case 1 -> firstByte >> 4 | input.readUnsigned(1) << 4;
            case 3 -> firstByte >> 4 | input.readUnsigned(2) << 4;
            default -> firstByte >> 3;
        };
        checkRange("literalCount", count, 0, MAX_BLOCK_BYTES);
        if (type == TYPE_RAW) {
            System.arraycopy(input.array(), input.skip(count), literals, 0, count);
        } else {
            Arrays.fill(literals, 0, count, (byte) input.readUnsigned(1));
        }
        return count;
    }

    private int decodeHuffman(BlockInput input, int firstByte, int sizeFormat, boolean hasWeights) throws IOException {
        int extraBytes = Math.max(2, sizeFormat + 1);
        int sizeBits = 4 * extraBytes + 2;
        long sizes = firstByte >> 4 | Integer.toUnsignedLong(input.readUnsigned(extraBytes)) << 4;
        int count = (int) sizes & ((1 << sizeBits) - 1);
        int end = input.position() + (int) (sizes >> sizeBits);
        checkRange("literalCount", count, 0, MAX_BLOCK_BYTES);
        if (hasWeights) {
            huffman.loadTable(HuffmanWeights.read(input));
            hasTable = true;
        } else if (!hasTable) {
            throw new IOException("the first Huffman-coded literals of the frame have no table");
        }
        if (sizeFormat == 0) {
            huffman.decodeOneStream(input, end, literals, count);
        } else {
            huffman.decodeFourStreams(input, end, literals, count);
        }
        return count;
    }
}
