package io.piececast.storage.offheap;

import io.piececast.spi.BlockLease;
import io.piececast.spi.Claim;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One group's blocks in a file that all stores of the host read and write. Safe to call from any thread.
 *
 * <p>Each index has a fixed slot, so writers need no coordination: a header with the length and a CRC-32C, then the
 * bytes. The header is written last, and the unused part of a slot stays sparse.
 */
final class SharedBlockFile {
    private static final System.Logger LOG = System.getLogger("io.piececast");
    private static final String FILE_NAME = "blocks-v1";
    private static final int HEADER_BYTES = 2 * Integer.BYTES;
    private static final int MAX_IDLE_SLABS = 4;

    private final SlabAllocator memory;
    private final ByteQuota quota;
    private final SharedDirectory directory;
    private final int slotSize;
    private final BitSet writtenIndexes = new BitSet();
    private final Deque<Slab> idleSlabs = new ArrayDeque<>();
    private @Nullable PositionalFile file;
    private volatile boolean soleHolder;
    private long reservedBytes;
    private int leaseCount;
    private boolean closed;

    /** With {@code onDemand}, the first store is the {@link #isSoleHolder sole holder} until a second one joins. */
    SharedBlockFile(SlabAllocator memory, DiskAllocator disk, String name, int maxLength, boolean onDemand)
            throws IOException {
        this.memory = memory;
        this.quota = disk.quota();
        this.slotSize = HEADER_BYTES + maxLength;
        this.directory = SharedDirectory.open(disk, name, 0);
        this.soleHolder = onDemand && directory.isCreator();
        try {
            if (!directory.isCreator()) {
                directory.announceJoin();
            }
        } catch (IOException | RuntimeException e) {
            directory.close();
            throw e;
        }
    }

    Claim claim() {
        return directory.claim();
    }

    /** Returns whether no other store needs the blocks yet. Once false, it stays false. */
    boolean isSoleHolder() {
        if (soleHolder && directory.wasJoined()) {
            soleHolder = false;
        }
        return soleHolder;
    }

    /** Returns the last result of {@link #isSoleHolder}, with no I/O. */
    boolean wasSoleHolder() {
        return soleHolder;
    }

    long readJoinSignal() {
        return directory.readJoinSignal();
    }

    /** Returns false if the block must be kept elsewhere. */
    boolean put(int index, ByteBuffer data) {
        int length = data.remaining();
        if (HEADER_BYTES + length > slotSize || !reserveQuota(index, length)) {
            return false;
        }
        try {
            PositionalFile target = openFile();
            target.write(data, getSlotOffset(index) + HEADER_BYTES);
            target.write(
                    ByteBuffer.allocate(HEADER_BYTES)
                            .putInt(length + 1)
                            .putInt(PositionalFile.computeChecksum(data))
                            .flip(),
                    getSlotOffset(index));
            return true;
        } catch (IOException e) {
            LOG.log(System.Logger.Level.DEBUG, "Cannot share a block in " + directory.path(), e);
            return false;
        }
    }

    boolean contains(int index) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        return read(header, getSlotOffset(index)) && header.getInt(0) > 0;
    }

    Optional<BlockLease> get(int index) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        int length = read(header, getSlotOffset(index)) ? header.getInt(0) - 1 : -1;
        if (length < 0 || length > slotSize - HEADER_BYTES) {
            return Optional.empty();
        }
        Slab slab = acquireSlab();
        ByteBuffer bytes =
                slab == null ? ByteBuffer.allocate(length) : slab.asBuffer().limit(length);
        if (read(bytes, getSlotOffset(index) + HEADER_BYTES)
                && PositionalFile.computeChecksum(bytes) == header.getInt(Integer.BYTES)) {
            return Optional.of(BlockLease.of(bytes, () -> recycleSlab(slab)));
        }
        recycleSlab(slab);
        return Optional.empty();
    }

    void close() {
        synchronized (this) {
            closed = true;
            quota.release(reservedBytes);
            reservedBytes = 0;
            trimIdleSlabs();
            if (file != null) {
                file.close();
            }
        }
        directory.close();
    }

    /** Each store charges its quota only for the blocks that it wrote. */
    private synchronized boolean reserveQuota(int index, int length) {
        if (closed || !(writtenIndexes.get(index) || quota.tryReserve(length))) {
            return false;
        }
        reservedBytes += writtenIndexes.get(index) ? 0 : length;
        writtenIndexes.set(index);
        return true;
    }

    private boolean read(ByteBuffer target, long offset) {
        try {
            return mayHoldBlocks() && openFile().read(target, offset);
        } catch (IOException e) {
            LOG.log(System.Logger.Level.DEBUG, "Cannot read a block in " + directory.path(), e);
            return false;
        }
    }

    private synchronized boolean mayHoldBlocks() {
        return file != null || !isSoleHolder();
    }

    private synchronized PositionalFile openFile() throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        if (file == null) {
            file = PositionalFile.openOrCreate(directory.path().resolve(FILE_NAME));
        }
        return file;
    }

    private @Nullable Slab acquireSlab() {
        Slab slab;
        synchronized (this) {
            leaseCount++;
            slab = idleSlabs.pollFirst();
        }
        return slab != null ? slab : memory.allocate(slotSize);
    }

    private synchronized void recycleSlab(@Nullable Slab slab) {
        leaseCount--;
        if (slab != null) {
            idleSlabs.addFirst(slab);
        }
        trimIdleSlabs();
    }

    private void trimIdleSlabs() {
        while (idleSlabs.size() > (closed ? 0 : leaseCount + MAX_IDLE_SLABS)) {
            idleSlabs.removeLast().release();
        }
    }

    private long getSlotOffset(int index) {
        return (long) index * slotSize;
    }
}
