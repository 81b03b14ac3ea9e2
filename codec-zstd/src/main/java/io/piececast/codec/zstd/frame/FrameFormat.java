package io.piececast.codec.zstd.frame;

import java.io.IOException;

/** The constants of RFC 8878 that the encoder and the decoder share. */
final class FrameFormat {
    static final int MAGIC = 0xFD2FB528;
    static final int SINGLE_SEGMENT_FLAG = 0x20;
    static final int BLOCK_HEADER_BYTES = 3;
    static final int MAX_BLOCK_BYTES = 128 << 10;
    static final int MAX_HUFFMAN_BITS = 11;
    static final int MAX_WEIGHT_ACCURACY_LOG = 6;
    static final int JUMP_TABLE_BYTES = 6;

    // The types of a block, and of a literals section.
    static final int TYPE_RAW = 0;
    static final int TYPE_RLE = 1;
    static final int TYPE_COMPRESSED = 2;

    // How a sequences section gives each of its FSE tables. Mode 3 repeats the previous table.
    static final int MODE_PREDEFINED = 0;
    static final int MODE_RLE = 1;
    static final int MODE_DESCRIBED = 2;

    /** An offset value up to this names a recent offset. A larger one is the offset plus this. */
    static final int RECENT_OFFSET_COUNT = 3;

    /** From this sequence count on, the count takes three bytes. */
    static final int LONG_SEQUENCE_COUNT = 0x7F00;

    private FrameFormat() {}

    /** Returns the index of the highest set bit of a positive {@code value}. */
    static int floorLog2(int value) {
        return 31 - Integer.numberOfLeadingZeros(value);
    }

    static void checkRange(String name, long value, long min, long max) throws IOException {
        if (value < min || value > max) {
            throw new IOException(name + " " + value + " is outside [" + min + ", " + max + "]");
        }
    }
}
