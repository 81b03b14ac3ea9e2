package io.piececast.testkit;

import static io.piececast.testkit.ContractResults.hasFlaw;

import io.piececast.StoreFullException;
import io.piececast.spi.BlockId;
import io.piececast.spi.BlockLease;
import io.piececast.spi.BlockStore;
import io.piececast.spi.PluginContext;
import io.piececast.spi.StoreProvider;
import io.piececast.spi.StoreUsage;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the suite on a correct store, and shows that each flaw fails the test that should detect it. */
class BlockStoreContractTest extends BlockStoreContract {
    @ParameterizedTest
    @CsvSource({
        "truncates the group to an int, blocksOfEverySizeRoundTripInAnyOrder, length of BlockId",
        "keeps the buffer, putOnlyBorrowsItsBuffer, wrong byte",
        "moves the buffer, putOnlyBorrowsItsBuffer, position and limit",
        "zeroes leased blocks, aLeaseOutlivesReplacementRemovalAndClose, a leased block",
        "keeps the first version, aLeaseOutlivesReplacementRemovalAndClose, wrong byte",
        "removes every group, removeDeletesOneGroupAndFreesItsSpace, is missing",
        "never frees, removeDeletesOneGroupAndFreesItsSpace, after every removal",
        "has no limit, aFullStoreRejectsAPutAndKeepsItsBlocks, past the capacity",
        "loses a block when full, aFullStoreRejectsAPutAndKeepsItsBlocks, is missing",
        "stays open, aClosedStoreIsEmptyAndRejectsAPut, after close",
        "swallows interrupts, anInterruptedThreadIsServedAndStaysInterrupted, interrupt flag"
    })
    void eachFlawIsDetected(String flaw, String testName, String expectedMessage) {
        ContractResults.assertRejected(getClass(), flaw, testName, expectedMessage);
    }

    @Override
    protected StoreProvider provider() {
        return new FlawedStore();
    }

    private static final class FlawedStore implements StoreProvider, BlockStore {
        private static final long CAPACITY_BYTES = 8 << 20;

        private final Map<BlockId, ByteBuffer> blocks = new HashMap<>();
        private long leakedBytes;
        private boolean closed;

        @Override
        public String name() {
            return "map";
        }

        @Override
        public BlockStore create(PluginContext context) {
            return this;
        }

        @Override
        public synchronized void put(BlockId id, ByteBuffer data) {
            if (closed) {
                throw new IllegalStateException("closed");
            }
            if (hasFlaw("loses a block when full")) {
                blocks.remove(id);
            } else if (hasFlaw("keeps the first version") && blocks.containsKey(id)) {
                return;
            } else if (hasFlaw("swallows interrupts")) {
                Thread.interrupted();
            }
            if (usage().memory() + data.remaining() > CAPACITY_BYTES && !hasFlaw("has no limit")) {
                throw new StoreFullException("full");
            }
            ByteBuffer copy = ByteBuffer.allocate(data.remaining())
                    .put(hasFlaw("moves the buffer") ? data : data.duplicate())
                    .flip();
            blocks.put(toKey(id), hasFlaw("keeps the buffer") ? data.slice() : copy);
            leakedBytes += hasFlaw("never frees") ? 1 : 0;
        }

        @Override
        public synchronized Optional<BlockLease> get(BlockId id) {
            return Optional.ofNullable(blocks.get(toKey(id))).map(bytes -> BlockLease.of(bytes, () -> {}));
        }

        @Override
        public synchronized void remove(long group) {
            if (hasFlaw("zeroes leased blocks")) {
                blocks.values().forEach(bytes -> bytes.put(0, new byte[bytes.remaining()]));
            }
            blocks.keySet().removeIf(id -> id.group() == group || hasFlaw("removes every group"));
        }

        @Override
        public synchronized StoreUsage usage() {
            return new StoreUsage(
                    leakedBytes
                            + blocks.values().stream()
                                    .mapToLong(ByteBuffer::remaining)
                                    .sum(),
                    0,
                    CAPACITY_BYTES);
        }

        @Override
        public synchronized void close() {
            closed = !hasFlaw("stays open");
            blocks.clear();
        }

        private static BlockId toKey(BlockId id) {
            return hasFlaw("truncates the group to an int") ? new BlockId((int) id.group(), id.index()) : id;
        }
    }
}
