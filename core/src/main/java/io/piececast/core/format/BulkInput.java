package io.piececast.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.spi.support.HeapLimit;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.LongSupplier;

/** Reads what a {@link BulkOutput} wrote. It may read ahead, but blocks only for required bytes. Not thread-safe. */
public final class BulkInput implements LongSupplier {
    private final InputStream in;
    private ByteBuffer buffer = allocate(256).limit(0);
    private long receivedBytes;

    public BulkInput(InputStream in) {
        this.in = in;
    }

    /** Returns the buffer, with at least {@code bytes} remaining, which is at most 256. */
    public ByteBuffer requireBytes(int bytes) throws IOException {
        if (buffer.remaining() < bytes) {
            fill(bytes);
        }
        return buffer;
    }

    public int readVarInt() throws IOException {
        long count = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            byte next = requireBytes(1).get();
            count |= (next & 0x7FL) << shift;
            if (next >= 0 && count <= Integer.MAX_VALUE) {
                return (int) count;
            }
        }
        throw new StreamCorruptedException("A varint exceeds 5 bytes or " + Integer.MAX_VALUE);
    }

    public long readBits(int width) throws IOException {
        requireBytes(width);
        return switch (width) {
            case Byte.BYTES -> buffer.get();
            case Short.BYTES -> buffer.getShort();
            case Integer.BYTES -> buffer.getInt();
            default -> buffer.getLong();
        };
    }

    public byte[] readLengthPrefixed() throws IOException {
        return readBytes(readVarInt());
    }

    private byte[] readBytes(int length) throws IOException {
        HeapLimit.checkArray(byte[].class, length);
        byte[] bytes = new byte[length];
        readFully(bytes);
        return bytes;
    }

    void alignTo(int width) throws IOException {
        while ((getAsLong() & (width - 1)) != 0) {
            requireBytes(1).get();
        }
    }

    void readFully(byte[] bytes) throws IOException {
        int bufferedCount = Math.min(bytes.length, buffer.remaining());
        buffer.get(bytes, 0, bufferedCount);
        int rest = bytes.length - bufferedCount;
        if (in.readNBytes(bytes, bufferedCount, rest) < rest) {
            throw new EOFException();
        }
        receivedBytes += rest;
    }

    public String readUtf8(int length) throws IOException {
        if (length > buffer.remaining()) {
            return new String(readBytes(length), UTF_8);
        }
        int start = buffer.position();
        buffer.position(start + length);
        return new String(buffer.array(), buffer.arrayOffset() + start, length, UTF_8);
    }

    /** Returns the number of bytes consumed. Passing this object as the supplier spares a new JVM a lambda. */
    @Override
    public long getAsLong() {
        return receivedBytes - buffer.remaining();
    }

    private void fill(int bytes) throws IOException {
        // It grows with the value, so that a small one costs little.
        int capacity = (int) Math.min(BulkOutput.BUFFER_BYTES, 4 * receivedBytes);
        buffer = capacity > buffer.capacity() ? allocate(capacity).put(buffer) : buffer.compact();
        while (buffer.position() < bytes) {
            int count = in.read(buffer.array(), buffer.arrayOffset() + buffer.position(), buffer.remaining());
            if (count < 0) {
                throw new EOFException();
            }
            buffer.position(buffer.position() + count);
            receivedBytes += count;
        }
        buffer.flip();
    }

    private static ByteBuffer allocate(int capacity) {
        return ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
    }
}
