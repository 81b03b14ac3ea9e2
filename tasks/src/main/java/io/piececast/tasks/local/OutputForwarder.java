package io.piececast.tasks.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.EvictingQueue;
import io.piececast.spi.DaemonThreads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Forwards the lines of one output stream of a worker, each prefixed with the worker's name. */
final class OutputForwarder {
    private static final int MAX_LINE_BYTES = 64 << 10;
    private static final int RETAINED_LINE_COUNT = 5;
    private static final long FORWARD_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final String prefix;
    private final Consumer<String> lineConsumer;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final Queue<String> lastLines = EvictingQueue.create(RETAINED_LINE_COUNT);
    private long forwardedBytes;
    private long awaitedBytes;
    private boolean ended;

    OutputForwarder(String worker, InputStream stream, Consumer<String> lineConsumer) {
        this.prefix = "[" + worker + "] ";
        this.lineConsumer = lineConsumer;
        // A read from a pipe blocks its carrier, so a virtual thread would save nothing.
        new DaemonThreads(worker + "-output")
                .newThread(() -> forwardStream(stream))
                .start();
    }

    /** Waits up to 5 s until {@code bytes} bytes have been forwarded, and then forwards any unterminated line. */
    synchronized void awaitForwarded(long bytes) throws InterruptedException {
        if (bytes <= awaitedBytes) {
            return;
        }
        awaitedBytes = bytes;
        long deadlineNanos = System.nanoTime() + FORWARD_TIMEOUT_NANOS;
        while (forwardedBytes < bytes && !ended && deadlineNanos - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
        }
        if (line.size() > 0) {
            endLine();
        }
    }

    /** Returns the last few lines, once the stream of a worker that has ended is drained. */
    synchronized List<String> drain() throws InterruptedException {
        awaitForwarded(Long.MAX_VALUE);
        return List.copyOf(lastLines);
    }

    private void forwardStream(InputStream stream) {
        byte[] buffer = new byte[8192];
        try (stream) {
            for (int length = stream.read(buffer); length >= 0; length = stream.read(buffer)) {
                splitLines(buffer, length);
            }
        } catch (IOException e) {
            LocalEngine.getLogger().log(System.Logger.Level.DEBUG, "Cannot read a worker's output", e);
        } finally {
            synchronized (this) {
                ended = true;
                notifyAll();
            }
        }
    }

    private synchronized void splitLines(byte[] bytes, int length) {
        for (int index = 0; index < length; index++) {
            byte next = bytes[index];
            boolean startsCharacter = (next & 0xC0) != 0x80;
            if (next == '\n' || line.size() >= MAX_LINE_BYTES + (startsCharacter ? 0 : 3)) {
                endLine();
            }
            if (next != '\n') {
                line.write(next);
            }
        }
        forwardedBytes += length;
        notifyAll();
    }

    private void endLine() {
        String text = line.toString(UTF_8);
        line.reset();
        String prefixedLine = prefix + (text.endsWith("\r") ? text.substring(0, text.length() - 1) : text);
        lastLines.add(prefixedLine);
        try {
            lineConsumer.accept(prefixedLine);
        } catch (RuntimeException e) {
            // The pipe must still be drained, or the worker would block.
            LocalEngine.getLogger().log(System.Logger.Level.WARNING, "The consumer of the workers' output threw", e);
        }
    }
}
