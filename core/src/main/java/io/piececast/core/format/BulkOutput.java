package io.piececast.core.format;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Buffers little-endian values, and flushes them when the buffer is full. Not thread-safe. */
public final class BulkOutput {
    static final int BUFFER_BYTES = 32 << 10;

    private final OutputStream out;
    private final ByteBuffer buffer;
    private long flushedBytes;

    /** {@code expectedBytes} is about how many bytes will be written, so that a small value gets a small buffer. */
    public BulkOutput(OutputStream out, long expectedBytes) {
        this.out = out;
        this.buffer = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, 64 + expectedBytes))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Returns the buffer, with at least {@code bytes} remaining, which is at most 64. */
    public ByteBuffer reserveBytes(int bytes) throws IOException {
        if (buffer.remaining() < bytes) {
            flush();
        }
        return buffer;
    }

    /** Writes a non-negative {@code count} as a varint, seven bits per byte. */
    public void writeVarInt(int count) throws IOException {
        reserveBytes(5);
        for (; count >= 0x80; count >>>= 7) {
            buffer.put((byte) (count | 0x80));
        }
        buffer.put((byte) count);
    }

    /** Pads with zeros up to a multiple of {@code width}, which is 1, 2, 4 or 8. */
    void alignTo(int width) throws IOException {
        while (((flushedBytes + buffer.position()) & (width - 1)) != 0) {
            reserveBytes(1).put((byte) 0);
        }
    }

    /** Writes the lowest 1, 2, 4 or 8 bytes. */
    public void writeBits(long bits, int width) throws IOException {
        reserveBytes(Long.BYTES).putLong(bits).position(buffer.position() - Long.BYTES + width);
    }

    public void writeLengthPrefixed(byte[] bytes) throws IOException {
        writeVarInt(bytes.length);
        write(bytes);
    }

    void write(byte[] bytes) throws IOException {
        if (bytes.length <= buffer.remaining()) {
            buffer.put(bytes);
        } else {
            flush();
            out.write(bytes);
            flushedBytes += bytes.length;
        }
    }

    public void flush() throws IOException {
        out.write(buffer.array(), buffer.arrayOffset(), buffer.position());
        flushedBytes += buffer.position();
        buffer.clear();
    }
}
