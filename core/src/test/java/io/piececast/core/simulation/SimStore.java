package io.piececast.core.simulation;

import io.piececast.StoreFullException;
import io.piececast.runtime.net.ProtocolLock;
import io.piececast.runtime.simulation.Invariants;
import io.piececast.spi.BlockId;
import io.piececast.spi.BlockLease;
import io.piececast.spi.BlockStore;
import io.piececast.spi.StoreUsage;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A store that can be full or lose a block. If it knows the origin's pieces, it accepts no others. */
final class SimStore implements BlockStore {
    private final @Nullable List<ByteBuffer> originPieces;
    private final Map<Long, Map<Integer, ByteBuffer>> groups = new TreeMap<>();
    private final ProtocolLock lock;
    private int leaseCount;
    private boolean loseNextBlock;
    boolean full;

    /** Whether reads take the asynchronous path. */
    boolean onDisk;

    /** The origin's store fills {@code originPieces}, and all stores share those bytes. Null for a durable value. */
    SimStore(@Nullable List<ByteBuffer> originPieces, ProtocolLock lock) {
        this.lock = lock;
        this.originPieces = originPieces;
    }

    @Override
    public void put(BlockId id, ByteBuffer data) {
        checkUnlocked();
        if (full) {
            throw new StoreFullException("The simulated store is full");
        }
        if (originPieces != null && id.index() == originPieces.size()) {
            originPieces.add(copy(data));
        }
        ByteBuffer block = originPieces == null ? copy(data) : originPieces.get(id.index());
        Invariants.check(block.equals(data), "a corrupt piece was stored");
        groups.computeIfAbsent(id.group(), _ -> new HashMap<>()).put(id.index(), block);
    }

    @Override
    public Optional<BlockLease> get(BlockId id) {
        checkUnlocked();
        Map<Integer, ByteBuffer> group = groups.get(id.group());
        if (group != null && loseNextBlock) {
            loseNextBlock = false;
            group.remove(id.index());
        }
        if (group == null || !group.containsKey(id.index())) {
            return Optional.empty();
        }
        leaseCount++;
        return Optional.of(BlockLease.of(group.get(id.index()), () -> leaseCount--));
    }

    @Override
    public Optional<BlockLease> getIfInMemory(BlockId id) {
        return onDisk ? Optional.empty() : get(id);
    }

    @Override
    public void remove(long group) {
        checkUnlocked();
        groups.remove(group);
    }

    @Override
    public StoreUsage usage() {
        return new StoreUsage(groups.values().stream().mapToLong(Map::size).sum(), 0, Long.MAX_VALUE);
    }

    @Override
    public void close() {
        groups.clear();
    }

    void loseNextBlockRead() {
        loseNextBlock = true;
    }

    void heal() {
        loseNextBlock = false;
        full = false;
    }

    boolean isEmpty() {
        return groups.isEmpty() && leaseCount == 0;
    }

    private static ByteBuffer copy(ByteBuffer data) {
        return ByteBuffer.allocate(data.remaining()).put(data.duplicate()).flip();
    }

    private void checkUnlocked() {
        Invariants.check(!lock.isHeld(), "the store was called under the protocol lock");
    }
}
