package io.piececast.spi;

/** A broadcast's stream, which stays readable after the broadcast is destroyed, until this is closed. Thread-safe. */
public interface RetainedStream extends StreamView, AutoCloseable {
    /** Returns the name of the format that wrote the stream. */
    String format();

    /** Returns the name of the serializer that the format was given. */
    String serializer();

    /** Releases the memory or files. Idempotent, and may block. Later reads may fail. */
    @Override
    void close();
}
