package io.piececast.storage.offheap;

import io.piececast.config.Units;
import java.util.concurrent.atomic.AtomicLong;

/** A count of reserved bytes that never exceeds its limit. Thread-safe. */
final class ByteQuota {
    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();

    ByteQuota(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    boolean tryReserve(long bytes) {
        return fits(bytes, usedBytes.getAndUpdate(before -> fits(bytes, before) ? before + bytes : before));
    }

    void release(long bytes) {
        usedBytes.addAndGet(-bytes);
    }

    long usedBytes() {
        return usedBytes.get();
    }

    long limit() {
        return limitBytes;
    }

    private boolean fits(long bytes, long usedBefore) {
        return bytes <= limitBytes - usedBefore;
    }

    @Override
    public String toString() {
        return Units.formatSize(usedBytes()) + " of " + Units.formatSize(limitBytes);
    }
}
