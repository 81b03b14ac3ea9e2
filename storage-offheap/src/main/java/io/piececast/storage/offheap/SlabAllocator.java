package io.piececast.storage.offheap;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Allocates slabs within the store's memory quota, which bounds the slabs and the idle memory together. Thread-safe. */
final class SlabAllocator {
    /** Closing an arena is a handshake with every thread, which costs far more than this much heap. */
    private static final int MAX_HEAP_SLAB_BYTES = 8 << 10;

    /** The C library reuses smaller allocations by itself. */
    private static final int MIN_REUSED_BYTES = 1 << 20;

    private static final long MAX_IDLE_BYTES = 256 << 20;
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(5);

    private final ByteQuota quota;
    private final IdleMemory idle;

    SlabAllocator(long limitBytes) {
        this(limitBytes, new IdleMemory(IDLE_TIMEOUT));
    }

    /** Takes ownership of {@code idle}. */
    SlabAllocator(long limitBytes, IdleMemory idle) {
        this.quota = new ByteQuota(limitBytes);
        this.idle = idle;
    }

    ByteQuota quota() {
        return quota;
    }

    /** Returns a slab of at least {@code size} bytes, or null if the quota or the system's memory is exhausted. */
    @SuppressWarnings("MustBeClosedChecker") // The slab closes its arena at its last release, or the idle memory does.
    @Nullable
    Slab allocate(int size) {
        IdleMemory.Allocation reused = size >= MIN_REUSED_BYTES ? idle.poll(size, size + size / 8) : null;
        if (reused != null) {
            if (quota.tryReserve(reused.bytes().capacity())) {
                return createSlab(reused);
            }
            reused.arena().close();
        }
        if (!quota.tryReserve(size)) {
            return null;
        }
        trimIdleMemory();
        if (size <= MAX_HEAP_SLAB_BYTES) {
            return new Slab(ByteBuffer.allocate(size), () -> quota.release(size));
        }
        Arena arena = Arena.ofShared();
        try {
            return createSlab(
                    new IdleMemory.Allocation(arena, arena.allocate(size).asByteBuffer()));
        } catch (OutOfMemoryError _) {
            arena.close();
            quota.release(size);
            return null;
        }
    }

    /** Frees the idle memory. A slab that is still leased is freed at its last release. */
    void close() {
        idle.close();
    }

    private Slab createSlab(IdleMemory.Allocation allocation) {
        return new Slab(allocation.bytes(), () -> release(allocation));
    }

    private void release(IdleMemory.Allocation allocation) {
        int size = allocation.bytes().capacity();
        if (size >= MIN_REUSED_BYTES) {
            idle.add(allocation);
        } else {
            allocation.arena().close();
        }
        quota.release(size);
        trimIdleMemory();
    }

    private void trimIdleMemory() {
        idle.trimTo(Math.min(MAX_IDLE_BYTES, quota.limit() - quota.usedBytes()));
    }
}
