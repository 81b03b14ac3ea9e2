package io.piececast.storage.offheap;

import io.piececast.spi.DaemonThreads;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps released native memory for a few seconds, since the next broadcast would spend more time on page faults than on
 * encryption. Its thread runs only while it keeps any. Thread-safe.
 */
final class IdleMemory {
    /** {@code bytes} is all of the arena's memory. */
    record Allocation(Arena arena, ByteBuffer bytes) {}

    private record IdleAllocation(Allocation allocation, long expiryNanos) {}

    private final long timeoutNanos;
    private final Deque<IdleAllocation> oldestFirst = new ArrayDeque<>();
    private long totalBytes;
    private boolean hasThread;
    private boolean closed;

    IdleMemory(Duration timeout) {
        this.timeoutNanos = timeout.toNanos();
    }

    /** Takes ownership of {@code allocation}. */
    void add(Allocation allocation) {
        synchronized (this) {
            if (!closed) {
                if (!hasThread) {
                    new DaemonThreads("store-trim").newThread(this::freeExpired).start();
                    hasThread = true;
                }
                oldestFirst.addLast(new IdleAllocation(allocation, System.nanoTime() + timeoutNanos));
                totalBytes += allocation.bytes.capacity();
                return;
            }
        }
        allocation.arena.close();
    }

    /** Transfers an allocation of {@code minSize} to {@code maxSize} bytes, with arbitrary content, if there is one. */
    synchronized @Nullable Allocation poll(int minSize, int maxSize) {
        for (Iterator<IdleAllocation> newestFirst = oldestFirst.descendingIterator(); newestFirst.hasNext(); ) {
            Allocation allocation = newestFirst.next().allocation;
            int size = allocation.bytes.capacity();
            if (size >= minSize && size <= maxSize) {
                newestFirst.remove();
                totalBytes -= size;
                return allocation;
            }
        }
        return null;
    }

    synchronized long getTotalBytes() {
        return totalBytes;
    }

    /** Frees the oldest allocations until at most {@code maxBytes} are left. */
    void trimTo(long maxBytes) {
        for (Allocation oldest; (oldest = pollOldestAbove(maxBytes)) != null; ) {
            oldest.arena.close();
        }
    }

    /** Frees all memory, and from now on whatever is added. */
    void close() {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        trimTo(0);
    }

    private synchronized @Nullable Allocation pollOldestAbove(long maxBytes) {
        return totalBytes > maxBytes ? removeOldest() : null;
    }

    private Allocation removeOldest() {
        Allocation oldest = oldestFirst.removeFirst().allocation;
        totalBytes -= oldest.bytes.capacity();
        return oldest;
    }

    private void freeExpired() {
        for (Allocation expired; (expired = awaitExpiry()) != null; ) {
            expired.arena.close();
        }
    }

    /** Returns null once nothing is kept, and the thread must then end. */
    private synchronized @Nullable Allocation awaitExpiry() {
        while (!closed && !oldestFirst.isEmpty()) {
            long remainingNanos = oldestFirst.getFirst().expiryNanos - System.nanoTime();
            if (remainingNanos <= 0) {
                return removeOldest();
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, remainingNanos);
            } catch (InterruptedException _) {
                // Ending here would leak the memory.
            }
        }
        hasThread = false;
        return null;
    }
}
