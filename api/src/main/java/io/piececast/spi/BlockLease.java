package io.piececast.spi;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;

/** Bytes that stay valid until the lease is closed. One thread uses a lease at a time. */
public interface BlockLease extends AutoCloseable {
    /** Returns a new read-only view of the bytes. Accessing it after {@link #close} may crash the JVM. */
    ByteBuffer bytes();

    /** Releases the bytes. Idempotent, and safe from any thread. */
    @Override
    void close();

    /** Returns a lease on the remaining bytes of {@code bytes} that runs {@code release} at its first close. */
    static BlockLease of(ByteBuffer bytes, Runnable release) {
        ByteBuffer view = bytes.slice().asReadOnlyBuffer();
        AtomicBoolean closed = new AtomicBoolean();
        return new BlockLease() {
            @Override
            public ByteBuffer bytes() {
                return view.duplicate();
            }

            @Override
            public void close() {
                if (closed.compareAndSet(false, true)) {
                    release.run();
                }
            }
        };
    }
}
