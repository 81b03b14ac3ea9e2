package io.piececast.runtime.net;

import io.piececast.spi.BlockLease;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.Executor;

/** A payload that waits for its turn on a connection. It is loaded only then, so a slow peer holds almost no memory. */
public interface Upload {
    Channel channel();

    /** Without the lock: returns the payload if that takes no I/O. */
    Optional<BlockLease> loadIfInMemory();

    /** Without the lock, on {@link #loadExecutor}: returns the payload, or nothing if it is lost. May block. */
    Optional<BlockLease> load();

    Executor loadExecutor();

    /** Under the lock: returns the message that precedes the payload, or that replaces a lost one. */
    ByteBuffer createMessage(boolean loaded);
}
