package io.piececast.runtime.plugin;

import io.piececast.StoreFullException;
import io.piececast.config.Units;
import io.piececast.spi.SafetyKeys;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Counts the bytes of one value, and throws {@link StoreFullException} beyond {@code piececast.value.max.size}. */
final class SizeLimit {
    private final long maxBytes;
    private long byteCount;

    SizeLimit(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    OutputStream wrap(OutputStream out) {
        return new OutputStream() {
            @Override
            public void write(int octet) throws IOException {
                addBytes(1);
                out.write(octet);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                addBytes(length);
                out.write(bytes, offset, length);
            }

            @Override
            public void flush() throws IOException {
                out.flush();
            }
        };
    }

    InputStream wrap(InputStream in) {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                int octet = in.read();
                addBytes(octet < 0 ? 0 : 1);
                return octet;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = in.read(bytes, offset, length);
                addBytes(Math.max(0, count));
                return count;
            }
        };
    }

    private void addBytes(int count) {
        byteCount += count;
        if (byteCount > maxBytes) {
            throw new StoreFullException("This value is larger than " + SafetyKeys.VALUE_MAX_SIZE + "="
                    + Units.formatSize(maxBytes) + ". Raise that key here.");
        }
    }
}
