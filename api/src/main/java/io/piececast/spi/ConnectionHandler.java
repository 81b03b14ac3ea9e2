package io.piececast.spi;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Receives the events of one {@link Connection}. Calls are made one at a time on a transport's thread: {@link #onOpen}
 * first, unless the connection fails, and {@link #onClose} last and exactly once. If a call throws, the connection is
 * closed with that cause and other connections are unaffected.
 */
public interface ConnectionHandler {
    /** The connection is ready for frames. */
    void onOpen(Connection connection);

    /**
     * Returns the size of the largest frame that is acceptable next. The transport calls this before each frame, after
     * the previous one was handled. A larger one closes the connection with a cause, before memory is allocated for it.
     */
    int maxFrameSize();

    /** A frame has arrived, as the remaining bytes. It is <b>borrowed</b> until this call returns. */
    void onFrame(ByteBuffer frame);

    /** The send queue has capacity again, after {@code send} returned {@code FULL}. */
    void onWritable();

    /** The connection has ended or never opened. {@code cause} is null if either end closed it normally. */
    void onClose(@Nullable Throwable cause);
}
