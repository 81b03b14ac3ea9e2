package io.piececast.spi;

import io.piececast.StoreFullException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * Stores encrypted pieces. Safe to call from any thread, including an interrupted one. Network threads call it, so no
 * call may wait for more than local I/O.
 */
public interface BlockStore extends AutoCloseable {
    /**
     * Stores a copy of the remaining bytes of {@code data}, in place of any block with that id.
     *
     * <p>{@code data} is <b>borrowed</b>: the store keeps no reference and does not change its position or limit.
     *
     * @throws StoreFullException if the block does not fit; the store's blocks are then unchanged
     * @throws IllegalStateException if the store is closed
     */
    void put(BlockId id, ByteBuffer data);

    /**
     * Returns the block, or nothing if it is absent or the store has found it corrupt. The block is <b>leased</b>: its
     * bytes stay valid until the lease is closed, even if it is replaced or removed, or the store is closed.
     */
    Optional<BlockLease> get(BlockId id);

    /**
     * As {@link #get}, but also returns nothing if the call would do I/O or wait for any. An upload tries this on a network
     * thread, and then {@link #get} on a thread that may block.
     */
    default Optional<BlockLease> getIfInMemory(BlockId id) {
        return Optional.empty();
    }

    /** Removes all blocks of a group, if any. Their space is freed now, or as their last leases close. */
    void remove(long group);

    /**
     * Shares an empty group with the stores on this host that give the same name, until it is removed: {@link #get} then
     * finds their blocks too. All of them must put the same bytes at an index.
     *
     * @param name letters and digits that only those who may read the blocks can know
     * @param maxLength the most bytes in one block, the same for all
     * @return the claim on filling the group, or an empty result if the group stays private
     */
    default Optional<Claim> share(long group, String name, int maxLength) {
        return Optional.empty();
    }

    /**
     * As {@link #share}, for a group that may never have a second store. Until one joins, this store may keep the blocks
     * private. It then reports progress on the claim while it makes them available.
     */
    default Optional<Claim> shareOnDemand(long group, String name, int maxLength) {
        return share(group, name, maxLength);
    }

    /** Returns whether a block is here, without reading it. {@link #get} may still find it corrupt. */
    default boolean contains(BlockId id) {
        Optional<BlockLease> block = get(id);
        block.ifPresent(BlockLease::close);
        return block.isPresent();
    }

    /**
     * Opens a directory for a value's files, which the caller closes.
     *
     * @param name as for {@link #share}; a random one gives a private directory
     * @param sizeBytes the bytes that count against the store's budget while the directory is open
     * @throws StoreFullException if the budget is exhausted
     */
    default HostFolder openFolder(String name, long sizeBytes) throws IOException {
        return HostFolder.temporary();
    }

    /** Returns the store's current usage. */
    StoreUsage usage();

    /** Removes every block. Idempotent. Afterwards {@link #get} finds nothing and {@link #remove} does nothing. */
    @Override
    void close();
}
