package io.piececast.testkit;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Returns at most {@code maxReadLength} bytes per read, and at the end throws {@code failure} if there is one. */
final class SimulatedInput extends InputStream {
    private final ByteArrayInputStream bytes;
    private final int maxReadLength;
    private final @Nullable IOException failure;

    SimulatedInput(byte[] bytes) {
        this(bytes, Integer.MAX_VALUE, null);
    }

    SimulatedInput(byte[] bytes, int maxReadLength, @Nullable IOException failure) {
        this.bytes = new ByteArrayInputStream(bytes);
        this.maxReadLength = maxReadLength;
        this.failure = failure;
    }

    static SimulatedInput createFailingHalfway(byte[] bytes, IOException failure) {
        return new SimulatedInput(Arrays.copyOf(bytes, bytes.length / 2), Integer.MAX_VALUE, failure);
    }

    @Override
    public int read() throws IOException {
        return checkEndOfStream(bytes.read());
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        return length == 0 ? 0 : checkEndOfStream(bytes.read(target, offset, Math.min(length, maxReadLength)));
    }

    @Override
    public void close() {
        throw new AssertionError("A borrowed stream was closed");
    }

    private int checkEndOfStream(int result) throws IOException {
        if (result < 0 && failure != null) {
            throw failure;
        }
        return result;
    }
}
