package io.piececast.transport.aeron;

import io.aeron.Image;
import io.aeron.logbuffer.ControlledFragmentHandler;
import io.aeron.logbuffer.Header;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;

/**
 * Reassembles an image's fragments into frames. A poll stops wherever a handler must be called, since none may run
 * inside it.
 */
final class FrameAssembler implements ControlledFragmentHandler {
    enum AssemblyEvent {
        NOTHING,
        PROGRESS,
        /** A frame of {@link #size} bytes is next, and is read after {@link #acceptFrame}. */
        ANNOUNCED,
        FRAME,
        CLOSED,
        ABORTED,
        MALFORMED
    }

    private static final byte[] EMPTY = {};
    private static final int FRAGMENT_LIMIT = 256;

    /** A larger buffer is not kept for the next frame. */
    private static final int MAX_RETAINED_BYTES = 2 << 20;

    private final AeronClient client;
    private final StreamListener listener;
    private final Image image;
    private byte[] bytes = EMPTY;
    private AssemblyEvent event = AssemblyEvent.NOTHING;
    private long size;
    private int receivedBytes;
    private boolean frameAccepted;
    private boolean discarding;

    FrameAssembler(AeronClient client, StreamListener listener, Image image) {
        this.client = client;
        this.listener = listener;
        this.image = image;
    }

    AssemblyEvent poll() {
        event = AssemblyEvent.NOTHING;
        synchronized (client) {
            image.controlledPoll(this, FRAGMENT_LIMIT);
        }
        return event;
    }

    @Override
    public Action onFragment(DirectBuffer buffer, int offset, int length, Header header) {
        FragmentType type = FragmentType.of(header.reservedValue());
        if (type == FragmentType.CLOSE || type == FragmentType.ABORT) {
            return stopPolling(type == FragmentType.CLOSE ? AssemblyEvent.CLOSED : AssemblyEvent.ABORTED);
        }
        event = AssemblyEvent.PROGRESS;
        if (discarding) {
            return Action.CONTINUE;
        }
        if (!frameAccepted && type == FragmentType.FRAME) {
            size = FragmentType.decodeValue(header.reservedValue());
            event = AssemblyEvent.ANNOUNCED;
            return Action.ABORT;
        }
        if (!frameAccepted
                || type != (receivedBytes == 0 ? FragmentType.FRAME : FragmentType.CONTINUATION)
                || length <= 0
                || length > size - receivedBytes) {
            return stopPolling(AssemblyEvent.MALFORMED);
        }
        buffer.getBytes(offset, bytes, receivedBytes, length);
        receivedBytes += length;
        return receivedBytes == size ? stopPolling(AssemblyEvent.FRAME) : Action.CONTINUE;
    }

    private Action stopPolling(AssemblyEvent reason) {
        event = reason;
        return Action.BREAK;
    }

    long size() {
        return size;
    }

    void acceptFrame() {
        if (bytes.length < size) {
            bytes = new byte[(int) size];
        }
        frameAccepted = true;
    }

    /** Returns the whole frame, which is valid until the next poll. */
    ByteBuffer takeFrame() {
        ByteBuffer frame = ByteBuffer.wrap(bytes, 0, receivedBytes).slice();
        frameAccepted = false;
        receivedBytes = 0;
        if (bytes.length > MAX_RETAINED_BYTES) {
            bytes = EMPTY;
        }
        return frame;
    }

    /** From now on only the end of the stream is reported. */
    void discardFrames() {
        discarding = true;
        bytes = EMPTY;
    }

    boolean hasEnded() {
        synchronized (client) {
            return image.isClosed() || image.isEndOfStream();
        }
    }

    void close() {
        listener.discard(image);
    }
}
