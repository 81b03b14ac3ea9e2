package io.piececast.feed.support;

import com.google.common.io.ByteSource;
import io.piececast.spi.StreamView;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A complete {@link StreamView}, which is borrowed, as a source to copy, compare or decode. */
public final class StreamViewSource extends ByteSource {
    private static final int BUFFER_BYTES = 1 << 20;

    private final StreamView view;
    private final Runnable onRead;

    public StreamViewSource(StreamView view) {
        this(view, () -> {});
    }

    /** {@code onRead} runs before each read of the view. */
    public StreamViewSource(StreamView view, Runnable onRead) {
        this.view = view;
        this.onRead = onRead;
    }

    @Override
    public InputStream openStream() {
        return new BufferedInputStream(new ViewInput(), Math.clamp(view.length(), 1, BUFFER_BYTES));
    }

    private final class ViewInput extends InputStream {
        private long position;

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = (int) Math.min(length, view.length() - position);
            if (count == 0) {
                return length == 0 ? 0 : -1;
            }
            onRead.run();
            view.read(position, ByteBuffer.wrap(bytes, offset, count));
            position += count;
            return count;
        }
    }
}
