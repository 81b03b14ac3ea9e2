package io.piececast.storage.offheap;

import io.piececast.StoreFullException;
import io.piececast.config.Units;
import io.piececast.spi.BlockId;
import io.piececast.spi.BlockLease;
import io.piececast.spi.BlockStore;
import io.piececast.spi.Claim;
import io.piececast.spi.HostFolder;
import io.piececast.spi.StoreUsage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Stores a shared group's blocks in the host's shared file, and other blocks in memory or, beyond its quota, on disk.
 * Groups do not block each other.
 */
final class OffHeapStore implements BlockStore {
    private final SlabAllocator memory;
    private final DiskAllocator disk;
    private final JoinMonitor monitor = new JoinMonitor();
    private final Map<Long, BlockGroup> groups = new ConcurrentHashMap<>();
    private volatile boolean closed;

    OffHeapStore(SlabAllocator memory, DiskAllocator disk) {
        this.memory = memory;
        this.disk = disk;
    }

    @Override
    public void put(BlockId id, ByteBuffer data) {
        // If the group is removed concurrently, retry: the put is then ordered after the removal.
        while (true) {
            BlockGroup group = groups.computeIfAbsent(id.group(), _ -> new BlockGroup(memory, disk, monitor));
            if (closed) {
                remove(id.group());
                throw new IllegalStateException("The store is closed.");
            }
            try {
                if (group.put(id.index(), data)) {
                    return;
                }
            } catch (IOException e) {
                throw newFullException(data.remaining(), e);
            }
        }
    }

    @Override
    public Optional<BlockLease> get(BlockId id) {
        BlockGroup group = groups.get(id.group());
        return group == null ? Optional.empty() : group.get(id.index());
    }

    @Override
    public Optional<BlockLease> getIfInMemory(BlockId id) {
        BlockGroup group = groups.get(id.group());
        return group == null ? Optional.empty() : group.getIfInMemory(id.index());
    }

    @Override
    public boolean contains(BlockId id) {
        BlockGroup group = groups.get(id.group());
        return group != null && group.contains(id.index());
    }

    @Override
    public Optional<Claim> share(long group, String name, int maxLength) {
        return share(group, name, maxLength, false);
    }

    @Override
    public Optional<Claim> shareOnDemand(long group, String name, int maxLength) {
        return share(group, name, maxLength, true);
    }

    private Optional<Claim> share(long group, String name, int maxLength, boolean onDemand) {
        if (closed
                || disk.quota().limit() == 0
                || !disk.root().getFileSystem().supportedFileAttributeViews().contains("posix")) {
            return Optional.empty();
        }
        try {
            SharedBlockFile blocks = new SharedBlockFile(memory, disk, name, maxLength, onDemand);
            groups.computeIfAbsent(group, _ -> new BlockGroup(memory, disk, monitor))
                    .share(blocks);
            if (closed) {
                remove(group);
            }
            return Optional.of(blocks.claim());
        } catch (IOException | UnsupportedOperationException e) {
            System.getLogger("io.piececast").log(System.Logger.Level.DEBUG, "Cannot share through " + disk.root(), e);
            return Optional.empty();
        }
    }

    @Override
    public HostFolder openFolder(String name, long size) {
        try {
            return SharedDirectory.open(disk, name, size);
        } catch (IOException e) {
            throw newFullException(size, e);
        }
    }

    @Override
    public void remove(long group) {
        BlockGroup removed = groups.remove(group);
        if (removed != null) {
            removed.close();
        }
    }

    @Override
    public StoreUsage usage() {
        long capacity = memory.quota().limit() + disk.quota().limit();
        return new StoreUsage(
                memory.quota().usedBytes(), disk.quota().usedBytes(), capacity < 0 ? Long.MAX_VALUE : capacity);
    }

    @Override
    public void close() {
        closed = true;
        memory.close();
        groups.keySet().forEach(this::remove);
    }

    private StoreFullException newFullException(long requiredBytes, IOException cause) {
        return new StoreFullException(
                "The store cannot take " + Units.formatSize(requiredBytes) + " more. Memory holds " + memory.quota()
                        + " ("
                        + OffHeapStoreProvider.MEMORY + "). The directory " + disk.root() + " holds " + disk.quota()
                        + " (" + OffHeapStoreProvider.DISK + ") and has "
                        + Units.formatSize(DiskAllocator.getFreeSpace(disk.root()))
                        + " free, but "
                        + (cause instanceof DiskAllocator.QuotaExceededException
                                ? "that budget is exhausted"
                                : "cannot be written: " + cause)
                        + ". Destroy broadcasts that are no longer needed, raise a budget, or set "
                        + OffHeapStoreProvider.DIRECTORY + " to a writable directory with free space.",
                cause);
    }
}
