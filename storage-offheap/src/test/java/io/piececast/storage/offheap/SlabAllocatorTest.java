package io.piececast.storage.offheap;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SlabAllocatorTest {
    private static final int MIB = 1 << 20;

    private final IdleMemory idle = new IdleMemory(Duration.ofHours(1));
    private final SlabAllocator allocator = new SlabAllocator(8 * MIB, idle);

    @AfterEach
    void closeAllocator() {
        allocator.close();
    }

    @Test
    void aReleasedSlabIsReusedForASimilarSizeAndChargedInFull() {
        MemorySegment released = releaseSlab(allocate(2 * MIB));
        assertThat(allocator.quota().usedBytes()).isZero();

        Slab smaller = allocate(MIB);
        Slab similar = allocate(2 * MIB - 1000);
        Slab second = allocate(2 * MIB);

        assertThat(allocator.quota().usedBytes()).isEqualTo(5 * MIB);
        assertThat(Stream.of(smaller, similar, second)
                        .map(slab -> releaseSlab(slab).address() == released.address()))
                .containsExactly(false, true, false);
    }

    @Test
    void idleMemoryIsFreedToKeepAllMemoryWithinTheQuota() {
        List<Slab> slabs = Stream.generate(() -> allocate(2 * MIB)).limit(4).toList();
        List<MemorySegment> released =
                slabs.stream().map(SlabAllocatorTest::releaseSlab).toList();
        assertThat(idle.getTotalBytes()).isEqualTo(8 * MIB);

        Slab large = allocate(5 * MIB);

        assertThat(released).extracting(memory -> memory.scope().isAlive()).containsExactly(false, false, false, true);
        large.release();
    }

    @Test
    void closingFreesIdleMemoryAtOnceAndALeasedSlabAtItsRelease() {
        Slab leased = allocate(MIB);
        MemorySegment released = releaseSlab(allocate(MIB));

        allocator.close();

        assertThat(released.scope().isAlive()).isFalse();
        assertThat(releaseSlab(leased).scope().isAlive()).isFalse();
    }

    @Test
    void idleMemoryIsFreedAfterItsTimeoutEachTime() {
        SlabAllocator expiring = new SlabAllocator(8 * MIB, new IdleMemory(Duration.ofMillis(1)));
        for (int round = 0; round < 2; round++) {
            MemorySegment released = releaseSlab(requireNonNull(expiring.allocate(MIB)));
            await().until(() -> !released.scope().isAlive());
        }
    }

    private Slab allocate(int size) {
        return requireNonNull(allocator.allocate(size));
    }

    /** Returns the memory that the slab had. */
    private static MemorySegment releaseSlab(Slab slab) {
        MemorySegment memory = MemorySegment.ofBuffer(slab.asBuffer());
        slab.release();
        return memory;
    }
}
