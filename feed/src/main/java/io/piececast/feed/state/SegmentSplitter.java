package io.piececast.feed.state;

import io.piececast.runtime.crypto.GearHash;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** Cuts a stream by content with a gear hash, so that an edit changes only the segments that it touches. */
final class SegmentSplitter extends OutputStream {
    private static final int MIN_SEGMENT_BYTES = 16 << 10;
    private static final int MAX_LENGTH_FACTOR = 8;

    /** Larger streams get longer segments, which bounds the heap for their list. */
    private static final int MAX_SEGMENT_COUNT = 1 << 17;

    /** Borrows each segment during the call. */
    interface SegmentSink {
        void accept(ByteBuffer segment) throws IOException;
    }

    private final SegmentSink sink;
    private final int minLength;
    private final byte[] buffer;
    private int length;

    SegmentSplitter(long expectedBytes, SegmentSink sink) {
        int scaledLength = MIN_SEGMENT_BYTES;
        while (expectedBytes / scaledLength > MAX_SEGMENT_COUNT) {
            scaledLength *= 4;
        }
        this.sink = sink;
        this.minLength = scaledLength;
        this.buffer = new byte[MAX_LENGTH_FACTOR * scaledLength];
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value});
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
        for (int done = 0; done < count; ) {
            int step = Math.min(count - done, buffer.length - length);
            System.arraycopy(bytes, offset + done, buffer, length, step);
            length += step;
            done += step;
            if (length == buffer.length) {
                passSegments(false);
            }
        }
    }

    /** Passes on the buffered bytes, if there are any. Call it after the last write. */
    void endSegment() throws IOException {
        passSegments(true);
    }

    /** Unless {@code isEnd}, it keeps the bytes after the last boundary. */
    private void passSegments(boolean isEnd) throws IOException {
        int start = 0;
        while (start < length) {
            int end = GearHash.findBoundary(buffer, start + minLength, length, minLength);
            if (end == length && start > 0 && !isEnd) {
                break;
            }
            sink.accept(ByteBuffer.wrap(buffer, start, end - start).slice());
            start = end;
        }
        length -= start;
        System.arraycopy(buffer, start, buffer, 0, length);
    }
}
