package io.piececast.feed.support;

import io.piececast.spi.RetainedStream;
import io.piececast.spi.support.RefCounted;

/** A {@link RetainedStream} that is closed with its last reference. Thread-safe. */
public final class SharedStream extends RefCounted {
    private final RetainedStream stream;

    /** Takes over {@code stream}. */
    public SharedStream(RetainedStream stream) {
        this.stream = stream;
    }

    /** The result is borrowed for as long as the caller holds a reference. */
    public RetainedStream getStream() {
        return stream;
    }

    @Override
    protected void free() {
        stream.close();
    }
}
