package io.piececast.spi;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link ValueFormat} may use during one call. */
public interface FormatContext {
    /** Returns the class loader of the caller that requested the value. */
    ClassLoader classLoader();

    /**
     * Reports to the other JVMs of the host that {@link FileFormat#unpack} is progressing, so that they do not take it
     * over. Reading the stream does so already; call it in work that reads nothing for a while, and let its exception
     * propagate.
     */
    default void progress() {}

    /**
     * While a value is read or opened: runs {@code action} once, on a library thread, if this JVM is notified that the
     * value is destroyed before it is unpersisted. Off-heap memory can be freed then, once its readers have drained.
     */
    default void onDestroy(Runnable action) {}

    /**
     * Lets the factory read the stream back from the format's files, so that it need not keep the pieces as well, and can
     * build the next version on them. In {@link ValueFormat#read} or {@link FileFormat#unpack}, call it before the first
     * read, with a view that grows as the files are written. In {@link FileFormat#open}, give a complete one.
     */
    default void setStreamView(StreamView view) {}

    /** Lets the factory take chunks from local data in place of fetching them. Call it before the first read. */
    default void setLocalCopyFinder(LocalCopyFinder finder) {}

    /** While a feed's version is read: returns what this format gave {@link #setStreamView} for an earlier one, if any. */
    default Optional<StreamView> findPreviousView() {
        return Optional.empty();
    }

    /** Writes an object with the broadcast's {@link Serializer}. It must be the last thing written to {@code out}. */
    void writeObject(@Nullable Object value, OutputStream out) throws IOException;

    /** Reads what {@link #writeObject} wrote, under the caller's class loader and the configured filter. */
    @Nullable
    Object readObject(InputStream in) throws IOException, ClassNotFoundException;
}
