package io.piececast.testkit;

import static io.piececast.testkit.ContractSupport.assertSameBytes;
import static io.piececast.testkit.ContractSupport.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piececast.StoreFullException;
import io.piececast.spi.BlockId;
import io.piececast.spi.BlockLease;
import io.piececast.spi.BlockStore;
import io.piececast.spi.PluginKind;
import io.piececast.spi.StoreProvider;
import io.piececast.spi.StoreUsage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * The contract of {@link BlockStore}. Extend it and implement {@link #provider()}.
 *
 * <p>The store needs a capacity of 8 MiB. If {@link #settings()} give it a capacity of at most 256 MiB, it is also
 * filled.
 */
public abstract class BlockStoreContract extends PluginContract<StoreProvider> {
    private static final int PIECE_BYTES = 64 << 10;
    private static final long MAX_FILLABLE_BYTES = 256 << 20;
    private static final BlockId FIRST_ID = new BlockId(1, 0);

    @Test
    public void blocksOfEverySizeRoundTripInAnyOrder() {
        BlockStore store = createStore();
        Random random = new Random(1);
        Map<BlockId, byte[]> blocks = new LinkedHashMap<>();
        for (long group : new long[] {0, 1, -1, 1L << 32, Long.MAX_VALUE}) {
            for (int index : new int[] {7, 0, 100_000, 3, 1, 2}) {
                int length = index == 3 ? 0 : random.nextInt(1 << random.nextInt(19));
                blocks.put(new BlockId(group, index), randomBytes(random.nextLong(), length));
            }
        }
        blocks.put(new BlockId(1, 4), randomBytes(4, (4 << 20) + 1));
        blocks.forEach((id, bytes) -> put(store, id, bytes));
        blocks.forEach((id, bytes) -> assertContains(store, id, bytes));
        assertAbsent(store, new BlockId(1, 5));
        assertAbsent(store, new BlockId(2, 0));
    }

    @Test
    public void putOnlyBorrowsItsBuffer() {
        BlockStore store = createStore();
        byte[] bytes = randomBytes(1, 1000);
        GuardedBuffer heap = GuardedBuffer.wrap(bytes);
        store.put(FIRST_ID, heap.buffer());
        heap.assertUnmodified();
        heap.buffer().put(new byte[bytes.length]);
        assertContains(store, FIRST_ID, bytes);

        ByteBuffer direct = ByteBuffer.allocateDirect(1010).put(10, bytes);
        store.put(new BlockId(1, 1), direct.asReadOnlyBuffer().position(10));
        direct.put(new byte[1010]);
        assertContains(store, new BlockId(1, 1), bytes);
    }

    @Test
    public void eachViewIsReadOnlyAndIndependent() {
        BlockStore store = createStore();
        byte[] bytes = randomBytes(1, 100);
        put(store, FIRST_ID, bytes);
        try (BlockLease lease = store.get(FIRST_ID).orElseThrow()) {
            assertTrue(lease.bytes().isReadOnly(), "whether a lease's view is read-only");
            lease.bytes().get(new byte[50]);
            assertSameBytes(lease.bytes(), bytes, "a second view");
        }
    }

    @Test
    public void getIfInMemoryReturnsTheCurrentBlockOrNothing() {
        BlockStore store = createStore();
        byte[] bytes = randomBytes(1, 100);
        put(store, FIRST_ID, new byte[100]);
        put(store, FIRST_ID, bytes);
        store.getIfInMemory(FIRST_ID).ifPresent(lease -> {
            try (lease) {
                assertSameBytes(lease.bytes(), bytes, "the block in memory");
            }
        });
        store.remove(1);
        assertThat(store.getIfInMemory(FIRST_ID)).as("a removed block").isEmpty();
    }

    @Test
    public void aLeaseOutlivesReplacementRemovalAndClose() {
        BlockStore store = createStore();
        List<BlockLease> leases = new ArrayList<>();
        List<Runnable> changes = List.of(() -> {}, () -> store.remove(1), store::close);
        for (Runnable change : changes) {
            byte[] bytes = randomBytes(leases.size(), PIECE_BYTES);
            put(store, FIRST_ID, bytes);
            assertContains(store, FIRST_ID, bytes);
            leases.add(store.get(FIRST_ID).orElseThrow());
            change.run();
        }
        // Memory that was freed too early is likely to be used again here.
        put(createStore(), FIRST_ID, new byte[PIECE_BYTES]);
        for (int i = 0; i < leases.size(); i++) {
            try (BlockLease lease = leases.get(i)) {
                assertSameBytes(lease.bytes(), randomBytes(i, PIECE_BYTES), "a leased block");
            }
        }
    }

    @Test
    public void closingALeaseTwiceAffectsNoOtherLease() {
        BlockStore store = createStore();
        byte[] bytes = randomBytes(1, PIECE_BYTES);
        put(store, FIRST_ID, bytes);
        try (BlockLease second = store.get(FIRST_ID).orElseThrow()) {
            BlockLease lease = store.get(FIRST_ID).orElseThrow();
            ContractSupport.runConcurrently(thread -> lease.close());
            store.remove(1);
            put(store, FIRST_ID, new byte[PIECE_BYTES]);
            assertSameBytes(second.bytes(), bytes, "the other lease");
        }
    }

    @Test
    public void removeDeletesOneGroupAndFreesItsSpace() {
        BlockStore store = createStore();
        byte[] bytes = randomBytes(1, PIECE_BYTES);
        for (int index = 0; index < 20; index++) {
            put(store, new BlockId(1, index), bytes);
            put(store, new BlockId(2, index), bytes);
        }
        assertThat(getUsedBytes(store))
                .as("the space in use")
                .isBetween(40L * PIECE_BYTES, store.usage().capacity());
        BlockLease lease = store.get(FIRST_ID).orElseThrow();
        store.remove(1);
        store.remove(1);
        store.remove(3);
        for (int index = 0; index < 20; index++) {
            assertAbsent(store, new BlockId(1, index));
            assertContains(store, new BlockId(2, index), bytes);
        }
        store.remove(2);
        lease.close();
        assertThat(getUsedBytes(store))
                .as("the space in use after every removal")
                .isZero();
    }

    @Test
    public void aFullStoreRejectsAPutAndKeepsItsBlocks() {
        BlockStore store = createStore();
        long capacity = store.usage().capacity();
        assumeTrue(capacity <= MAX_FILLABLE_BYTES, "settings() give no small capacity");
        int storedCount = 0;
        Throwable rejection = null;
        while (rejection == null && (long) storedCount * PIECE_BYTES <= capacity) {
            int index = storedCount;
            rejection = catchThrowable(() -> put(store, new BlockId(1, index), randomBytes(index, PIECE_BYTES)));
            storedCount += rejection == null ? 1 : 0;
        }
        assertThat(rejection).as("what a put past the capacity throws").isInstanceOf(StoreFullException.class);
        assertThat((long) storedCount * PIECE_BYTES)
                .as("the bytes that the store accepted")
                .isBetween(capacity / 2, capacity);
        assertThatThrownBy(() -> put(store, FIRST_ID, new byte[(int) capacity / 2 + 2 * PIECE_BYTES]))
                .isInstanceOf(StoreFullException.class);
        assertAbsent(store, new BlockId(1, storedCount));
        for (int index = 0; index < storedCount; index++) {
            assertContains(store, new BlockId(1, index), randomBytes(index, PIECE_BYTES));
        }
        store.remove(1);
        put(store, FIRST_ID, new byte[PIECE_BYTES]);
        assertContains(store, FIRST_ID, new byte[PIECE_BYTES]);
    }

    @Test
    public void aClosedStoreIsEmptyAndRejectsAPut() {
        BlockStore store = createStore();
        put(store, FIRST_ID, new byte[PIECE_BYTES]);
        store.close();
        store.close();
        assertAbsent(store, FIRST_ID);
        assertThat(catchThrowable(() -> put(store, FIRST_ID, new byte[1])))
                .as("what a put throws after close")
                .isInstanceOf(IllegalStateException.class);
        assertThat(getUsedBytes(store)).as("the space in use after close").isZero();
        store.remove(1);
    }

    @Test
    public void twoStoresShareNothing() {
        BlockStore first = createStore();
        BlockStore second = createStore();
        put(first, FIRST_ID, new byte[] {1});
        assertAbsent(second, FIRST_ID);
        put(second, FIRST_ID, new byte[] {2});
        second.close();
        assertContains(first, FIRST_ID, new byte[] {1});
    }

    @Test
    public void anInterruptedThreadIsServedAndStaysInterrupted() {
        BlockStore store = createStore();
        byte[] bytes = randomBytes(1, PIECE_BYTES);
        Thread.currentThread().interrupt();
        try {
            put(store, FIRST_ID, bytes);
            assertContains(store, FIRST_ID, bytes);
            store.remove(1);
            assertTrue(Thread.currentThread().isInterrupted(), "the interrupt flag");
        } finally {
            Thread.interrupted();
        }
    }

    @Test
    public void concurrentThreadsSeeCompleteBlocksAndLeakNothing() {
        BlockStore store = createStore();
        ContractSupport.runConcurrently(thread -> {
            Random random = new Random(thread);
            for (int round = 0; round < 500; round++) {
                BlockId id = new BlockId(random.nextInt(3), random.nextInt(8));
                // A block's length seeds its bytes, so a reader can check whichever version it gets.
                int length = random.nextInt(8 << 10);
                switch (random.nextInt(10)) {
                    case 0 -> store.remove(id.group());
                    case 1, 2, 3, 4 -> put(store, id, randomBytes(length, length));
                    default -> store.get(id).ifPresent(BlockStoreContract::assertSeededByLength);
                }
            }
        });
        LongStream.range(0, 3).forEach(store::remove);
        assertThat(getUsedBytes(store))
                .as("the space in use after every removal")
                .isZero();
    }

    private BlockStore createStore() {
        return rig.create(PluginKind.STORE, provider(), settings());
    }

    private static void put(BlockStore store, BlockId id, byte[] bytes) {
        store.put(id, ByteBuffer.wrap(bytes.clone()));
    }

    private static long getUsedBytes(BlockStore store) {
        StoreUsage usage = store.usage();
        return usage.memory() + usage.disk();
    }

    private static void assertSeededByLength(BlockLease lease) {
        try (lease) {
            int length = lease.bytes().remaining();
            assertSameBytes(lease.bytes(), randomBytes(length, length), "a block read in a race");
        }
    }

    private static void assertContains(BlockStore store, BlockId id, byte[] bytes) {
        try (BlockLease lease = store.get(id).orElseThrow(() -> new AssertionError(id + " is missing"))) {
            assertSameBytes(lease.bytes(), bytes, id.toString());
        }
    }

    private static void assertAbsent(BlockStore store, BlockId id) {
        assertThat(store.get(id)).as("%s, which should be absent", id).isEmpty();
    }
}
