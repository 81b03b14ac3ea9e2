package io.piececast.storage.offheap;

import io.piececast.spi.BlockLease;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Blocks that are removed together, and so can share slabs and one spill file. Thread-safe. */
final class BlockGroup {
    private static final int MAX_SLAB_BYTES = 4 << 20;

    /**
     * The most memory that a store uses instead of the shared file. The kernel can reclaim a file's pages but not
     * these, so they stay a small fraction of the JVM's size.
     */
    private static final long MAX_SOLE_HOLDER_BYTES =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);
    /** A larger block gets a slab of its own, since it could leave much of a shared one unused. */
    private static final int MAX_PACKED_BLOCK_BYTES = MAX_SLAB_BYTES / 4;

    private final SlabAllocator memory;
    private final JoinMonitor monitor;
    private final SpillFile spillFile;

    /** Written under this monitor, and read without it, so that reads run in parallel and wait for no write. */
    private final Map<Integer, StoredBlock> blocks = new ConcurrentHashMap<>();

    private @Nullable Slab currentSlab;
    private volatile @Nullable SharedBlockFile shared;
    private long allocatedBytes;
    private boolean closed;

    BlockGroup(SlabAllocator memory, DiskAllocator disk, JoinMonitor monitor) {
        this.memory = memory;
        this.monitor = monitor;
        this.spillFile = new SpillFile(disk);
    }

    /**
     * Takes ownership of {@code sharedFile}. Blocks then stay private only while no other store needs them, or if they
     * do not fit there.
     */
    synchronized void share(SharedBlockFile sharedFile) {
        shared = sharedFile;
        if (closed) {
            sharedFile.close();
        } else if (sharedFile.wasSoleHolder()) {
            monitor.add(sharedFile, () -> moveAllToSharedFile(sharedFile));
        }
    }

    boolean contains(int index) {
        SharedBlockFile sharedFile = shared;
        return blocks.containsKey(index) || (sharedFile != null && sharedFile.contains(index));
    }

    /** Returns false, with nothing stored, if the group has been closed. */
    boolean put(int index, ByteBuffer data) throws IOException {
        SharedBlockFile sharedFile = shared;
        if (sharedFile != null && (putIfSoleHolder(index, data, sharedFile) || sharedFile.put(index, data))) {
            return true;
        }
        Slab.SlabBlock block;
        synchronized (this) {
            if (closed) {
                return false;
            }
            block = reserve(data.remaining());
            if (block == null) {
                return publish(index, spillFile.write(data));
            }
        }
        // Outside the lock, so that pieces are stored in parallel and readers do not wait.
        block.write(data);
        return publish(index, block);
    }

    Optional<BlockLease> get(int index) {
        SharedBlockFile sharedFile = shared;
        return getPrivate(index).or(() -> sharedFile == null ? Optional.empty() : sharedFile.get(index));
    }

    Optional<BlockLease> getIfInMemory(int index) {
        return blocks.get(index) instanceof Slab.SlabBlock block ? block.lease() : Optional.empty();
    }

    private Optional<BlockLease> getPrivate(int index) {
        for (StoredBlock block; (block = blocks.get(index)) != null; ) {
            Optional<BlockLease> lease = block.lease();
            // Otherwise the block was replaced during the read.
            if (lease.isPresent() || blocks.get(index) == block) {
                return lease;
            }
        }
        return Optional.empty();
    }

    synchronized void close() {
        closed = true;
        blocks.values().forEach(StoredBlock::discard);
        blocks.clear();
        releaseCurrentSlab();
        spillFile.delete();
        SharedBlockFile sharedFile = shared;
        if (sharedFile != null) {
            monitor.remove(sharedFile);
            sharedFile.close();
        }
    }

    /** Keeps a block in memory, which saves a read and a checksum for each upload, or returns false. */
    private boolean putIfSoleHolder(int index, ByteBuffer data, SharedBlockFile sharedFile) {
        if (!sharedFile.isSoleHolder()) {
            return false;
        }
        Slab.SlabBlock block;
        synchronized (this) {
            boolean fits = memory.quota().usedBytes() + data.remaining() <= MAX_SOLE_HOLDER_BYTES;
            block = fits && !closed ? reserve(data.remaining()) : null;
        }
        if (block == null) {
            return false;
        }
        block.write(data);
        boolean stored = publish(index, block);
        // The monitor may have listed the blocks just before this one was added.
        if (!sharedFile.wasSoleHolder()) {
            moveToSharedFile(index, sharedFile);
        }
        return stored;
    }

    /** In order, since a reader of the other store waits for the lowest index. */
    private void moveAllToSharedFile(SharedBlockFile sharedFile) {
        Set<Integer> indexes;
        synchronized (this) {
            indexes = new TreeSet<>(blocks.keySet());
        }
        for (int index : indexes) {
            moveToSharedFile(index, sharedFile);
            sharedFile.claim().progress();
        }
    }

    private void moveToSharedFile(int index, SharedBlockFile sharedFile) {
        Optional<BlockLease> found = getPrivate(index);
        if (found.isEmpty()) {
            return;
        }
        try (BlockLease lease = found.get()) {
            if (sharedFile.put(index, lease.bytes())) {
                discardPrivate(index);
            }
        }
    }

    private synchronized void discardPrivate(int index) {
        releaseCurrentSlab();
        StoredBlock moved = blocks.remove(index);
        if (moved != null) {
            moved.discard();
        }
    }

    private synchronized boolean publish(int index, StoredBlock block) {
        StoredBlock obsolete = closed ? block : blocks.put(index, block);
        if (obsolete != null) {
            obsolete.discard();
        }
        return !closed;
    }

    private Slab.@Nullable SlabBlock reserve(int length) {
        Slab slab = currentSlab;
        if (slab == null || slab.remainingBytes() < length) {
            // Slabs grow with the group, so a small value takes exactly its size and a large one needs few arenas.
            int blocksPerSlab = length == 0 || length > MAX_PACKED_BLOCK_BYTES
                    ? 1
                    : (int) Math.min(allocatedBytes / 2, MAX_SLAB_BYTES) / length;
            slab = blocksPerSlab > 1 ? memory.allocate(blocksPerSlab * length) : null;
            slab = slab != null ? slab : memory.allocate(length);
            if (slab == null) {
                return null;
            }
            releaseCurrentSlab();
            currentSlab = slab;
        }
        allocatedBytes += length;
        Slab.SlabBlock block = slab.reserve(length);
        if (slab.remainingBytes() == 0) {
            releaseCurrentSlab();
        }
        return block;
    }

    private void releaseCurrentSlab() {
        if (currentSlab != null) {
            currentSlab.release();
            currentSlab = null;
        }
    }
}
