package io.piececast.transport.netty;

import io.piececast.spi.Connection;
import io.piececast.spi.ConnectionHandler;
import io.piececast.spi.support.ByteArrayPool;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Splits one connection's bytes into frames, copying each byte once. Between frames it holds no array. */
final class FrameReader {
    private final ByteArrayPool arrays;
    private int prefixBytesRead;
    private int length;
    private byte @Nullable [] frame;
    private int frameBytesRead;

    FrameReader(ByteArrayPool arrays) {
        this.arrays = arrays;
    }

    /** Consumes {@code bytes} up to the end of a frame, and passes the frame to {@code handler} if it is complete. */
    void read(ByteBuffer bytes, ConnectionHandler handler) throws ProtocolException {
        for (; prefixBytesRead < Integer.BYTES; prefixBytesRead++) {
            if (!bytes.hasRemaining()) {
                return;
            }
            length = length << Byte.SIZE | Byte.toUnsignedInt(bytes.get());
        }
        byte[] array = frame;
        if (array == null) {
            int limit = Math.min(handler.maxFrameSize(), Connection.MAX_FRAME_SIZE);
            if (length < 1 || length > limit) {
                throw new ProtocolException("The peer announced a frame of " + Integer.toUnsignedString(length)
                        + " bytes, where 1 to " + limit + " are allowed");
            }
            array = arrays.acquireAtLeast(length);
            frame = array;
        }
        int count = Math.min(length - frameBytesRead, bytes.remaining());
        bytes.get(array, frameBytesRead, count);
        frameBytesRead += count;
        if (frameBytesRead == length) {
            handler.onFrame(ByteBuffer.wrap(array, 0, length).slice());
            reset();
        }
    }

    boolean isMidFrame() {
        return prefixBytesRead > 0;
    }

    /** Discards the partial frame. */
    void reset() {
        if (frame != null) {
            arrays.release(frame);
        }
        frame = null;
        prefixBytesRead = 0;
        length = 0;
        frameBytesRead = 0;
    }
}
