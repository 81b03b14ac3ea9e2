package io.piececast.transport.netty;

import io.piececast.spi.support.SendQueue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.GatheringByteChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Writes one connection's frames, each with a length prefix. Large direct buffers are written without a copy. All
 * others are copied into the loop's buffer, since the JDK would cache a direct buffer for each heap buffer of a write.
 */
final class FrameWriter {
    private static final int MAX_COPIED_DIRECT_LENGTH = 4 << 10;

    /** {@code completed} is the frame of which these are the last bytes. */
    private record Segment(ByteBuffer bytes, SendQueue.@Nullable QueuedFrame completed) {}

    private final Deque<Segment> segments = new ArrayDeque<>();
    private final SendQueue queue;

    FrameWriter(SendQueue queue) {
        this.queue = queue;
    }

    /** Takes over the frames that are in the queue now. */
    void pollQueue() {
        for (SendQueue.QueuedFrame frame; (frame = queue.poll()) != null; ) {
            segments.add(new Segment(ByteBuffer.allocate(Integer.BYTES).putInt(0, frame.length()), null));
            boolean hasBody = frame.body().hasRemaining();
            segments.add(new Segment(frame.head(), hasBody ? null : frame));
            if (hasBody) {
                segments.add(new Segment(frame.body(), frame));
            }
        }
    }

    boolean isEmpty() {
        return segments.isEmpty();
    }

    /** Writes until all is written or the socket is full. */
    void write(GatheringByteChannel socket, ByteBuffer staging) throws IOException {
        for (boolean full = false; !full && !segments.isEmpty(); ) {
            ByteBuffer directBuffer = stage(staging.clear());
            staging.flip();
            long written = directBuffer == null
                    ? socket.write(staging)
                    : socket.write(new ByteBuffer[] {staging, directBuffer});
            full = staging.hasRemaining() || (directBuffer != null && directBuffer.hasRemaining());
            advance(written);
        }
    }

    /** Releases the frames that will never be written. */
    void discard() {
        advance(Long.MAX_VALUE);
    }

    /** Copies leading segments without consuming them, and returns a view of the direct one that follows, if any. */
    private @Nullable ByteBuffer stage(ByteBuffer staging) {
        for (Segment segment : segments) {
            ByteBuffer bytes = segment.bytes();
            if (bytes.isDirect() && bytes.remaining() > MAX_COPIED_DIRECT_LENGTH) {
                return bytes.duplicate();
            }
            int count = Math.min(bytes.remaining(), staging.remaining());
            staging.put(staging.position(), bytes, bytes.position(), count).position(staging.position() + count);
            if (count < bytes.remaining()) {
                break;
            }
        }
        return null;
    }

    private void advance(long byteCount) {
        for (Segment segment; (segment = segments.peek()) != null; ) {
            ByteBuffer bytes = segment.bytes();
            if (bytes.remaining() > byteCount) {
                bytes.position(bytes.position() + (int) byteCount);
                break;
            }
            byteCount -= bytes.remaining();
            segments.remove();
            SendQueue.QueuedFrame completed = segment.completed();
            if (completed != null) {
                queue.complete(completed);
            }
        }
    }
}
