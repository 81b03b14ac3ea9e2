package io.piececast.examples.plugins;

import io.piececast.StoreFullException;
import io.piececast.spi.BlockId;
import io.piececast.spi.BlockLease;
import io.piececast.spi.BlockStore;
import io.piececast.spi.StoreUsage;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Blocks as arrays on the heap. */
final class HeapStore implements BlockStore {
    private static final byte[] EMPTY = {};

    private final long capacityBytes;
    private final Map<BlockId, byte[]> blocks = new HashMap<>();
    private long usedBytes;
    private boolean closed;

    HeapStore(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    @Override
    public synchronized void put(BlockId id, ByteBuffer data) {
        if (closed) {
            throw new IllegalStateException("The store is closed.");
        }
        long newUsedBytes = usedBytes + data.remaining() - blocks.getOrDefault(id, EMPTY).length;
        if (newUsedBytes > capacityBytes) {
            throw new StoreFullException("The store is full. Raise " + HeapStoreProvider.CAPACITY + ".");
        }
        byte[] copy = new byte[data.remaining()];
        data.get(data.position(), copy);
        blocks.put(id, copy);
        usedBytes = newUsedBytes;
    }

    @Override
    public synchronized Optional<BlockLease> get(BlockId id) {
        // An array never changes and the lease keeps it reachable, so there is nothing to release.
        return Optional.ofNullable(blocks.get(id)).map(bytes -> BlockLease.of(ByteBuffer.wrap(bytes), () -> {}));
    }

    @Override
    public synchronized void remove(long group) {
        blocks.keySet().removeIf(id -> id.group() == group);
        usedBytes = blocks.values().stream().mapToLong(bytes -> bytes.length).sum();
    }

    @Override
    public synchronized StoreUsage usage() {
        return new StoreUsage(usedBytes, 0, capacityBytes);
    }

    @Override
    public synchronized void close() {
        closed = true;
        blocks.clear();
        usedBytes = 0;
    }
}
