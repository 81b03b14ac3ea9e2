package io.piececast.table;

import io.piececast.StoreFullException;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import org.jspecify.annotations.Nullable;

/**
 * Owns the segments of one layer, and frees them on {@link #free} or once this object is unreachable. A segment does not
 * keep its owner reachable, and access to a freed segment throws {@link IllegalStateException}. Thread-safe.
 *
 * <p>Closing a shared arena is a handshake with every thread. So all segments share one arena, and small allocations are
 * on the heap and open none.
 */
final class LayerMemory {
    /** Releases the arena and its share of the quota. It must not refer to the owner. */
    private static final class NativeResources implements Runnable {
        /** The default factory's thread inherits no class loader, and ends when this class is unloaded. */
        static final Cleaner CLEANER = Cleaner.create();

        final Arena arena = Arena.ofShared();
        final Cleaner.Cleanable cleanable;
        /** Written under the owner's lock. */
        volatile long reservedBytes;

        NativeResources(LayerMemory owner) {
            cleanable = CLEANER.register(owner, this);
        }

        @Override
        public void run() {
            arena.close();
            OffHeapQuota.SHARED.release(reservedBytes);
        }
    }

    private final long maxHeapAllocation;
    private @Nullable NativeResources resources;
    private boolean freed;

    private LayerMemory(long maxHeapAllocation) {
        this.maxHeapAllocation = maxHeapAllocation;
    }

    /** Returns memory whose allocations of more than {@link EntryBuffer#BLOCK_BYTES} bytes are off the heap. */
    static LayerMemory createOffHeap() {
        return new LayerMemory(EntryBuffer.BLOCK_BYTES);
    }

    static LayerMemory createOnHeap() {
        return new LayerMemory(Long.MAX_VALUE);
    }

    /**
     * Returns {@code size} zero bytes.
     *
     * @throws StoreFullException if they exceed the {@link OffHeapQuota}, or the operating system has no memory
     */
    MemorySegment allocate(long size) {
        if (size > maxHeapAllocation) {
            return allocateNative(size);
        }
        // Unlike a byte[], a long[] can exceed 2 GiB.
        return MemorySegment.ofArray(new long[Math.toIntExact(Math.ceilDiv(size, Long.BYTES))])
                .asSlice(0, size);
    }

    /** As {@link #allocate}, but off the heap at any size. */
    synchronized MemorySegment allocateNative(long size) {
        NativeResources nativeResources = openResources();
        OffHeapQuota.SHARED.reserve(size);
        try {
            MemorySegment segment = nativeResources.arena.allocate(size);
            nativeResources.reservedBytes = nativeResources.reservedBytes + size;
            return segment;
        } catch (OutOfMemoryError e) {
            OffHeapQuota.SHARED.release(size);
            throw new StoreFullException(
                    "There is no memory for this table: the operating system refused " + size + " bytes. Free memory,"
                            + " or store tables in files with piececast.store.plaintext=true.",
                    e);
        }
    }

    /** Maps the first {@code size} bytes of a file, also on an interrupted thread. The mapping outlives the channel. */
    synchronized MemorySegment map(FileChannel file, MapMode mode, long size) throws IOException {
        Arena arena = openResources().arena;
        return UninterruptibleIo.start(() -> {
                    if (file.size() < size) {
                        throw new EOFException(
                                "A file of the table is truncated: expected " + size + " bytes, found " + file.size());
                    }
                    return file.map(mode, 0, size, arena);
                })
                .awaitResult();
    }

    synchronized boolean hasNativeMemory() {
        return resources != null && !freed;
    }

    /** Safe while other threads read the segments. No I/O may be in progress on one. Idempotent. */
    synchronized void free() {
        freed = true;
        if (resources != null) {
            resources.cleanable.clean();
        }
    }

    private NativeResources openResources() {
        if (freed) {
            throw new IllegalStateException("The layer's memory is already freed");
        }
        if (resources == null) {
            resources = new NativeResources(this);
        }
        return resources;
    }
}
