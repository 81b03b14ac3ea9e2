package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastEvent;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.FetchException;
import io.piececast.StoreFullException;
import io.piececast.config.ConfigKey;
import io.piececast.spi.BlockId;
import io.piececast.spi.BlockLease;
import io.piececast.spi.BlockStore;
import io.piececast.spi.PluginContext;
import io.piececast.spi.StoreProvider;
import io.piececast.spi.StoreUsage;
import io.piececast.storage.offheap.OffHeapStoreProvider;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoreTest extends ScenarioSupport {
    @Test
    void piecesSpillBeyondTheMemoryQuota() {
        BroadcastManager origin = open("store.memory=1m");
        BroadcastManager receiver = open("store.memory=1m");

        assertIsRandom(
                resolveAt(receiver, origin.broadcast(randomBytes(4 * MIB))).value(), 4 * MIB);
        for (BroadcastManager manager : List.of(origin, receiver)) {
            assertThat(getCounter(manager, Counter.STORE_MEMORY_BYTES)).isBetween(MIB / 2L, (long) MIB);
            assertThat(getCounter(manager, Counter.STORE_DISK_BYTES)).isGreaterThan(3L * MIB);
        }
    }

    @Test
    void aFullStoreEvictsTheLeastRecentlyUsedAndStillReceivesItsDestroy() {
        BroadcastManager origin = open();
        BroadcastManager receiver = open("store.memory=0", "store.disk=2500k");
        RecordingListener events = RecordingListener.attachTo(receiver);
        List<Broadcast<byte[]>> handles = Stream.generate(() -> origin.broadcast(randomBytes(MIB)))
                .limit(3)
                .toList();
        Broadcast<byte[]> first = resolveAt(receiver, handles.get(0));
        assertIsRandom(first.value(), MIB);
        handles.forEach(handle -> assertIsRandom(resolveAt(receiver, handle).value(), MIB));

        assertThat(events.awaitEvent(BroadcastEvent.Type.EVICTED).id().number()).isZero();
        assertThat(getStoredBytes(receiver)).isBetween(2L * MIB, 2500L * KIB);
        assertIsRandom(first.value(), MIB);
        assertThat(getCounter(receiver, Counter.DECODES)).isEqualTo(3);
        handles.get(0).destroy(true);
        assertThatThrownBy(first::value).isInstanceOf(BroadcastDestroyedException.class);
    }

    @Test
    void anEvictedAndCollectedValueIsFetchedAgain() {
        BroadcastManager origin = open();
        BroadcastManager receiver = open("store.memory=1500k", "store.disk=0", "cache.memory=0");
        List<Broadcast<byte[]>> handles =
                List.of(origin.broadcast(randomBytes(MIB)), origin.broadcast(randomBytes(MIB)));

        for (int i = 0; i < 4; i++) {
            WeakReference<byte[]> value =
                    new WeakReference<>(resolveAt(receiver, handles.get(i % 2)).value());
            awaitCollection(value);
        }
        assertIsRandom(resolveAt(receiver, handles.get(0)).value(), MIB);
        assertThat(getFetchedBytes(receiver)).isGreaterThan(5L * MIB);
    }

    @Test
    void aFullStoreNeverEvictsItsOwnBroadcastsAndReportsTheSpaceNeeded() throws IOException {
        BroadcastManager full = open("store.memory=0", "store.disk=1500k");
        Broadcast<byte[]> published = full.broadcast(randomBytes(MIB));
        Broadcast<byte[]> copy = resolveAt(full, open().broadcast(randomBytes(MIB)));
        long before = getStoredBytes(full);

        for (Runnable operation : List.<Runnable>of(() -> full.broadcast(randomBytes(MIB)), copy::value)) {
            assertThatThrownBy(operation::run)
                    .isInstanceOf(StoreFullException.class)
                    .hasMessageContainingAll(directory.toString(), "cannot take", "free", "piececast.store.disk");
            waitUntil(() -> assertThat(getStoredBytes(full)).isEqualTo(before));
        }
        assertThat(getTotalFileSize()).isLessThan(before + KIB);
        assertIsRandom(published.value(), MIB);
        published.destroy(true);
        assertIsRandom(copy.value(), MIB);
    }

    @Test
    void anUnwritableDirectoryIsReportedByOriginAndReceiver() throws IOException {
        Path file = Files.createFile(directory.resolve("not-a-directory"));
        BroadcastManager broken = open("store.memory=128k", "store.disk=1g", "store.dir=" + file);

        for (Runnable operation : List.<Runnable>of(
                () -> broken.broadcast(randomBytes(MIB)),
                resolveAt(broken, open().broadcast(randomBytes(MIB)))::value)) {
            assertThatThrownBy(operation::run)
                    .isInstanceOf(StoreFullException.class)
                    .hasMessageContainingAll(file.toString(), "cannot be written", "free");
        }
        waitUntil(() -> assertThat(getStoredBytes(broken)).isZero());
        assertThat(listFiles(directory)).containsExactly(file);
    }

    @Test
    void aCorruptSpillFileIsFetchedAgain() throws IOException {
        BroadcastManager receiver = open("store.memory=0", "cache.memory=0");
        Broadcast<byte[]> handle = open("block.size=" + PIECE_SIZE).broadcast(randomBytes(MIB));
        awaitCollection(new WeakReference<>(resolveAt(receiver, handle).value()));
        long fetchedBytes = getFetchedBytes(receiver);
        corruptSpillFile();

        assertIsRandom(resolveAt(receiver, handle).value(), MIB);
        assertThat(getCounter(receiver, Counter.DAMAGED_PIECES)).isOne();
        assertThat(getFetchedBytes(receiver) - fetchedBytes).isBetween((long) PIECE_SIZE, 3L * PIECE_SIZE);
    }

    @Test
    void aCorruptSpillFileAtTheOriginIsReported() throws IOException {
        Broadcast<byte[]> handle =
                open("store.memory=0", "block.size=" + PIECE_SIZE).broadcast(randomBytes(MIB));
        corruptSpillFile();

        assertThatThrownBy(handle::value).isInstanceOf(FetchException.class).hasMessageContaining("origin's own store");
        assertThatThrownBy(resolveAt(open("fetch.stall.timeout=2500ms"), handle)::value)
                .isInstanceOf(FetchException.class)
                .hasMessageContainingAll("16 of 17 pieces", "may be corrupt");
    }

    @Test
    void aPeerWithSilentStoreCorruptionIsDroppedAndTheReadSucceeds() {
        Broadcast<byte[]> handle = open().broadcast(randomBytes(MIB));
        AtomicBoolean corrupting = new AtomicBoolean();
        assertIsRandom(
                resolveAt(open(createCorruptingStore(corrupting)), handle).value(), MIB);
        corrupting.set(true);
        BroadcastManager receiver = open();

        assertIsRandom(resolveAt(receiver, handle).value(), MIB);
        assertThat(getCounter(receiver, Counter.DAMAGED_PIECES)).isBetween(1L, 2L);
    }

    @Test
    void anOriginWithSilentStoreCorruptionIsReportedAndRetriedWithBackoff() {
        BroadcastManager origin = open(createCorruptingStore(new AtomicBoolean(true)));
        BroadcastManager receiver = open("fetch.stall.timeout=2500ms");

        assertThatThrownBy(resolveAt(receiver, origin.broadcast("value"))::value)
                .isInstanceOf(FetchException.class)
                .hasMessageContaining("corrupt");
        assertThat(getCounter(receiver, Counter.DAMAGED_PIECES)).isBetween(1L, 20L);
    }

    @Test
    void blockedReadsOfOneBroadcastDelayNoOtherAndRunInParallel() throws Exception {
        PausePoint disk = new PausePoint();
        AtomicInteger blockedCount = new AtomicInteger();
        StoreProvider store = interceptReads(lease -> {
            if (lease.bytes().remaining() > PIECE_SIZE) {
                blockedCount.incrementAndGet();
                disk.pause();
            }
            return lease;
        });
        BroadcastManager origin = open(store, "block.size=" + PIECE_SIZE);
        BroadcastManager receiver = open();
        Broadcast<byte[]> slow = origin.broadcast(randomBytes(MIB));
        Future<byte[]> slowRead;
        try (disk) {
            slowRead = runAsync(resolveAt(receiver, slow)::value);
            disk.awaitPaused();

            // It shares the origin's lock and the connection with the blocked broadcast.
            Broadcast<String> fast = origin.broadcast("fast");
            assertThat(resolveAt(receiver, fast).value()).isEqualTo("fast");
            fast.destroy(true);

            var _ = runAsync(resolveAt(open(), slow)::value);
            waitUntil(() -> assertThat(blockedCount).hasValueGreaterThan(1));
            assertThat(slowRead).isNotDone();
        }
        assertIsRandom(slowRead.get(), MIB);
    }

    @Test
    void aNonBlockingDestroyFreesSpaceForTheNextBroadcast() {
        BroadcastManager origin = open("store.memory=1500k", "store.disk=0");
        for (int round = 0; round < 50; round++) {
            Broadcast<byte[]> handle = origin.broadcast(randomBytes(MIB));
            assertThat(getStoredBytes(origin)).isGreaterThan(MIB);
            handle.destroy(false);
        }
    }

    private long getTotalFileSize() throws IOException {
        return listFiles(directory).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    private void corruptSpillFile() throws IOException {
        File largest = listFiles(directory).stream()
                .map(Path::toFile)
                .max(Comparator.comparingLong(File::length))
                .orElseThrow();
        try (RandomAccessFile file = new RandomAccessFile(largest, "rw")) {
            file.seek(5 * PIECE_SIZE / 2);
            file.writeLong(0);
        }
    }

    /** The off-heap store, but it flips a bit of each block that it returns while {@code corrupting} is set. */
    private static StoreProvider createCorruptingStore(AtomicBoolean corrupting) {
        return interceptReads(lease -> corrupting.get() ? BlockLease.of(flipBit(lease.bytes()), lease::close) : lease);
    }

    private static ByteBuffer flipBit(ByteBuffer bytes) {
        ByteBuffer copy = ByteBuffer.allocate(bytes.remaining()).put(bytes).flip();
        return copy.put(copy.limit() / 2, (byte) (copy.get(copy.limit() / 2) ^ 1));
    }

    private static StoreProvider interceptReads(UnaryOperator<BlockLease> onRead) {
        StoreProvider offHeap = new OffHeapStoreProvider();
        return new StoreProvider() {
            @Override
            public String name() {
                return offHeap.name();
            }

            @Override
            public List<ConfigKey<?>> keys() {
                return offHeap.keys();
            }

            @Override
            public BlockStore create(PluginContext context) {
                return new InterceptingStore(offHeap.create(context), onRead);
            }
        };
    }

    private record InterceptingStore(BlockStore delegate, UnaryOperator<BlockLease> onRead) implements BlockStore {
        @Override
        public Optional<BlockLease> get(BlockId id) {
            return delegate.get(id).map(onRead);
        }

        @Override
        public void put(BlockId id, ByteBuffer data) {
            delegate.put(id, data);
        }

        @Override
        public void remove(long group) {
            delegate.remove(group);
        }

        @Override
        public StoreUsage usage() {
            return delegate.usage();
        }

        @Override
        public void close() {
            delegate.close();
        }
    }
}
