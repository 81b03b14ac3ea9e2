package io.piececast.spark;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ReadableByteChannel;
import java.util.function.Function;
import java.util.zip.CRC32C;

/** Reads a file from one source and, if that fails, continues at the same offset from another. For one thread. */
final class FailoverChannel implements ReadableByteChannel {
    private static final int BUFFER_BYTES = 64 << 10;

    private final Function<Exception, ReadableByteChannel> fallbackOpener;
    private final Runnable onPrimaryEnd;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private final CRC32C checksum = new CRC32C();
    private InputStream source;
    private long offset;
    private boolean failedOver;
    private boolean closed;

    /**
     * @param fallbackOpener takes the failure of {@code primary}, and opens the file at offset 0
     * @param onPrimaryEnd runs when {@code primary} has supplied the whole file
     */
    FailoverChannel(
            InputStream primary, Function<Exception, ReadableByteChannel> fallbackOpener, Runnable onPrimaryEnd) {
        this.source = primary;
        this.fallbackOpener = fallbackOpener;
        this.onPrimaryEnd = onPrimaryEnd;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        int count;
        try {
            count = source.read(buffer, 0, Math.min(buffer.length, target.remaining()));
        } catch (IOException | RuntimeException e) {
            // An interrupt means that Spark kills the task.
            if (failedOver || Thread.currentThread().isInterrupted()) {
                throw e;
            }
            failOver(e);
            return read(target);
        }
        if (count >= 0) {
            target.put(buffer, 0, count);
            checksum.update(buffer, 0, count);
            offset += count;
        } else if (!failedOver) {
            onPrimaryEnd.run();
        }
        return count;
    }

    @Override
    public boolean isOpen() {
        return !closed;
    }

    @Override
    public void close() throws IOException {
        closed = true;
        source.close();
    }

    /** Compares the bytes that it skips, so that the reader never gets parts of two versions of the file. */
    private void failOver(Exception failure) throws IOException {
        failedOver = true;
        source.close();
        source = Channels.newInputStream(fallbackOpener.apply(failure));
        CRC32C skippedChecksum = new CRC32C();
        long skippedBytes = 0;
        int count;
        while ((count = source.readNBytes(buffer, 0, (int) Math.min(buffer.length, offset - skippedBytes))) > 0) {
            skippedChecksum.update(buffer, 0, count);
            skippedBytes += count;
        }
        if (skippedBytes != offset || skippedChecksum.getValue() != checksum.getValue()) {
            close();
            throw new IOException("The file changed on the driver after " + offset + " bytes were fetched", failure);
        }
    }
}
