package io.piececast.storage.offheap;

import static io.piececast.storage.offheap.StoreFixtures.BLOCK_SIZE;
import static io.piececast.storage.offheap.StoreFixtures.listPresent;
import static io.piececast.storage.offheap.StoreFixtures.listTree;
import static io.piececast.storage.offheap.StoreFixtures.putBlocks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.UnixOperatingSystemMXBean;
import io.piececast.StoreFullException;
import io.piececast.spi.BlockId;
import io.piececast.spi.BlockLease;
import io.piececast.spi.BlockStore;
import io.piececast.spi.StoreUsage;
import io.piececast.testkit.PluginRig;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OffHeapStoreTest {
    @TempDir
    Path root;

    private final PluginRig rig = new PluginRig();

    @AfterEach
    void closeStores() {
        rig.close();
    }

    @Test
    void blocksSpillOnlyAboveTheMemoryBudget() throws IOException {
        BlockStore store = StoreFixtures.open(rig, root, "1m", "1g");
        putBlocks(store, 1, 16);
        assertThat(listTree(root)).isEmpty();
        putBlocks(store, 2, 4);
        assertThat(store.usage()).isEqualTo(new StoreUsage(1 << 20, 4 * BLOCK_SIZE, (1 << 20) + (1 << 30)));
        assertThat(listPresent(store, 1, 16)).hasSize(16);
        assertThat(listPresent(store, 2, 4)).hasSize(4);
        store.remove(2);
        assertThat(listTree(root)).isEmpty();
    }

    @Test
    void slabOverheadIsZeroForSmallValuesAndLowForLargeOnes() {
        BlockStore store = StoreFixtures.open(rig, root, "1g", "0");
        store.put(new BlockId(1, 0), ByteBuffer.allocate(1000));
        assertThat(store.usage().memory()).isEqualTo(1000);
        int[] lengths = new Random(1).ints(2000, BLOCK_SIZE / 4, BLOCK_SIZE).toArray();
        for (int index = 0; index < lengths.length; index++) {
            store.put(new BlockId(2, index), ByteBuffer.allocate(lengths[index]));
        }
        assertThat(store.usage().memory())
                .isLessThan((long) (1.05 * IntStream.of(lengths).sum()));
    }

    @Test
    void memoryIsFreedAtRemovalOrAtTheLastLease() {
        BlockStore store = StoreFixtures.open(rig, root, "1g", "0");
        putBlocks(store, 1, 256);
        BlockLease lease = store.get(new BlockId(1, 255)).orElseThrow();
        store.remove(1);
        assertThat(store.usage().memory()).isBetween((long) BLOCK_SIZE, 4L << 20);
        lease.close();
        assertThat(store.usage().memory()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"4m, 0", "0, 4m"})
    void replacingBlocksReusesTheirSpace(String memory, String disk) {
        BlockStore store = StoreFixtures.open(rig, root, memory, disk);
        for (int round = 0; round < 100; round++) {
            putBlocks(store, 1, 4);
        }
        assertThat(listPresent(store, 1, 4)).hasSize(4);
    }

    @Test
    void theDefaultsAreHalfOfDirectMemoryAndOfTheFreeSpace() {
        assertThat(StoreFixtures.open(rig, root, "auto", "0").usage().capacity())
                .isEqualTo(Runtime.getRuntime().maxMemory() / 2);
        long free = root.toFile().getUsableSpace();
        assertThat(StoreFixtures.open(rig, root.resolve("not/yet"), "0", "auto")
                        .usage()
                        .capacity())
                .isBetween(free / 3, free * 2 / 3);
    }

    @Test
    void fullStoreReportsDirectorySizesAndKeys() throws IOException {
        BlockStore store = StoreFixtures.open(rig, root, "64k", "128k");
        putBlocks(store, 1, 3);
        List<Path> before = listTree(root);
        assertThatThrownBy(() -> StoreFixtures.put(store, 2, 0))
                .isInstanceOf(StoreFullException.class)
                .hasMessageContainingAll(
                        "64KiB more", root.toString(), "128KiB of 128KiB", "B free", "piececast.store.disk");
        assertThat(listTree(root)).isEqualTo(before);
    }

    @Test
    void anUnwritableDirectoryIsNamedAndLeavesNothing() throws IOException {
        Path file = Files.createFile(root.resolve("a-file"));
        BlockStore store = StoreFixtures.open(rig, file.resolve("store"), "0", "1m");
        assertThatThrownBy(() -> StoreFixtures.put(store, 1, 0))
                .isInstanceOf(StoreFullException.class)
                .hasMessageContainingAll(
                        "64KiB more", file.toString(), "cannot be written", "B free", "piececast.store.dir");
        assertThat(listTree(root)).containsExactly(file);
        assertThat(store.usage().disk()).isZero();
        Files.delete(file);
        putBlocks(store, 1, 1);
        assertThat(listPresent(store, 1, 1)).hasSize(1);
    }

    @Test
    void corruptBlockIsAbsentAndCanBeReplacedInAFullStore() throws IOException {
        BlockStore store = StoreFixtures.open(rig, root, "0", "256k");
        putBlocks(store, 1, 4);
        try (RandomAccessFile file = new RandomAccessFile(findSpillFile().toFile(), "rw")) {
            file.seek(BLOCK_SIZE + 5);
            int original = file.read();
            file.seek(BLOCK_SIZE + 5);
            file.write(original ^ 1);
            file.setLength(4L * BLOCK_SIZE - 1);
        }
        assertThat(listPresent(store, 1, 4)).containsExactly(0, 2);
        StoreFixtures.put(store, 1, 3);
        StoreFixtures.put(store, 1, 1);
        assertThat(listPresent(store, 1, 4)).hasSize(4);
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void storeSurvivesDeletionOfItsFiles() throws IOException {
        BlockStore store = StoreFixtures.open(rig, root, "0", "1m");
        putBlocks(store, 1, 2);
        for (Path path :
                listTree(root).stream().sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(path);
        }
        assertThat(listPresent(store, 1, 2)).isEmpty();
        putBlocks(store, 1, 2);
        assertThat(listPresent(store, 1, 2)).hasSize(2);
        store.close();
        assertThat(listTree(root)).isEmpty();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void filesArePrivateToTheirUser() throws IOException {
        putBlocks(StoreFixtures.open(rig, root, "0", "1m"), 1, 1);
        assertThat(listTree(root))
                .hasSize(3)
                .allSatisfy(path -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                        .endsWith("------"));
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void spilledGroupsHoldNoDescriptors() {
        UnixOperatingSystemMXBean system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        BlockStore store = StoreFixtures.open(rig, root, "0", "1g");
        putBlocks(store, 0, 1);
        long before = system.getOpenFileDescriptorCount();
        for (int group = 1; group <= 200; group++) {
            putBlocks(store, group, 1);
            assertThat(listPresent(store, group, 1)).hasSize(1);
        }
        assertThat(system.getOpenFileDescriptorCount()).isLessThan(before + 10);
    }

    @Test
    void spilledBlocksSurviveAnInterrupt() {
        BlockStore store = StoreFixtures.open(rig, root, "0", "1m");
        Thread.currentThread().interrupt();
        putBlocks(store, 1, 2);
        List<Integer> indexes = listPresent(store, 1, 2);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(indexes).containsExactly(0, 1);
    }

    private Path findSpillFile() throws IOException {
        return listTree(root).stream()
                .filter(path -> path.toString().endsWith(".blocks"))
                .findAny()
                .orElseThrow();
    }
}
