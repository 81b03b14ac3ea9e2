package io.piececast.codec.zstd.frame;

/** The bytes of one compressed block, written as whole bytes or as bits from the lowest up. Not thread-safe. */
final class BlockOutput {
    private byte[] bytes = {};
    private int position;
    private long pendingBits;
    private int pendingBitCount;

    /** Ensures capacity for the worst encoding of {@code contentLength} bytes: 11 bytes for each match of 4. */
    void reset(int contentLength) {
        int capacity = 3 * contentLength + 1024;
        if (bytes.length < capacity) {
            bytes = new byte[capacity];
        }
        position = 0;
    }

    byte[] array() {
        return bytes;
    }

    int position() {
        return position;
    }

    void seek(int newPosition) {
        position = newPosition;
    }

    void writeUnsigned(long value, int byteCount) {
        position = LittleEndian.putUnsigned(bytes, position, value, byteCount);
    }

    void writeBytes(byte[] source, int length) {
        System.arraycopy(source, 0, bytes, position, length);
        position += length;
    }

    /** {@code value} fits in {@code bitCount} bits, which is at most 56. */
    void writeBits(long value, int bitCount) {
        long bits = pendingBits | value << pendingBitCount;
        int total = pendingBitCount + bitCount;
        LittleEndian.putLong(bytes, position, bits);
        position += total >> 3;
        pendingBits = bits >>> (total & ~7);
        pendingBitCount = total & 7;
    }

    void alignToByte() {
        writeBits(0, -pendingBitCount & 7);
    }

    /** Writes the marker from which a decoder reads backwards. */
    void endBitstream() {
        writeBits(1, 1);
        alignToByte();
    }
}
