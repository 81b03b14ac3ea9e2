package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.FrameFormat.checkRange;

import java.io.IOException;

/**
 * A copy of one compressed block, with padding on both sides so that bitstreams are read in whole words.
 *
 * <p>Headers are read forwards from {@link #position}. A bitstream is read backwards: its reader keeps a bit index in a
 * local variable, and the unread bits are those below it. Not thread-safe.
 */
final class BlockInput {
    /** Exceeds what a decoding loop consumes between two checks of its bit index, plus one word. */
    private static final int PADDING = 32;

    private byte[] bytes = {};
    private int position;
    private int limit;

    void load(byte[] source, int offset, int length) {
        if (bytes.length < length + 2 * PADDING) {
            bytes = new byte[Math.min(2 * length, FrameFormat.MAX_BLOCK_BYTES) + 2 * PADDING];
        }
        System.arraycopy(source, offset, bytes, PADDING, length);
        position = PADDING;
        limit = PADDING + length;
    }

    byte[] array() {
        return bytes;
    }

    int position() {
        return position;
    }

    int remaining() {
        return limit - position;
    }

    /** Returns the position before the skip. */
    int skip(int byteCount) throws IOException {
        checkRange("sectionLength", byteCount, 0, remaining());
        position += byteCount;
        return position - byteCount;
    }

    int readUnsigned(int byteCount) throws IOException {
        return (int) LittleEndian.getUnsigned(bytes, skip(byteCount), byteCount);
    }

    /** Skips a bitstream of {@code byteCount} bytes, and returns the bit index of its end marker. */
    int openBitstream(int byteCount) throws IOException {
        checkRange("bitstreamLength", byteCount, 1, remaining());
        position += byteCount;
        int lastByte = bytes[position - 1] & 0xFF;
        checkRange("bitstreamEndMarker", lastByte, 1, 255);
        return (position - 1) * Byte.SIZE + FrameFormat.floorLog2(lastByte);
    }

    /** Returns at least 56 of the bits below {@code bitIndex}, with the first in the sign bit. */
    static long peekBits(byte[] bytes, int bitIndex) {
        return LittleEndian.getLong(bytes, (bitIndex >> 3) - 7) << (8 - (bitIndex & 7));
    }

    /** Returns the highest {@code bitCount} bits, which may be 0 to 31. */
    static int takeBits(long bits, int bitCount) {
        return (int) (bits >>> 1 >>> (63 - bitCount));
    }
}
