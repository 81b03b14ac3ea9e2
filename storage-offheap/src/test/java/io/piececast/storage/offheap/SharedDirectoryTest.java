package io.piececast.storage.offheap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.StoreFullException;
import io.piececast.spi.BlockStore;
import io.piececast.spi.HostFolder;
import io.piececast.testkit.PluginRig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedDirectoryTest {
    private final PluginRig rig = new PluginRig();

    @TempDir
    Path root;

    @AfterEach
    void closeStores() {
        rig.close();
    }

    @Test
    void concurrentHoldersShareOneDirectoryThatExistsWhileOpen() throws Exception {
        Set<Path> openFiles = ConcurrentHashMap.newKeySet();
        List<Callable<Void>> holders = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            BlockStore store = StoreFixtures.open(rig, root, "1m", "1m");
            String fileName = "file" + i;
            holders.add(() -> {
                for (int round = 0; round < 150; round++) {
                    try (HostFolder directory = store.openFolder("name", 1)) {
                        Path file = Files.writeString(directory.path().resolve(fileName), fileName);
                        openFiles.add(file);
                        assertThat(openFiles).allMatch(other -> other.startsWith(directory.path()));
                        assertThat(file).hasContent(fileName);
                        openFiles.remove(file);
                    }
                }
                return null;
            });
        }
        ExecutorService pool = Executors.newCachedThreadPool();
        try {
            for (Future<Void> holder : pool.invokeAll(holders)) {
                holder.get();
            }
        } finally {
            pool.shutdown();
        }
        assertThat(root).isEmptyDirectory();
    }

    @Test
    void opensTheSharedPathAfterAnyNumberOfGenerationsWhoseLastHolderPausedWhileDeleting() throws IOException {
        DiskAllocator disk = new DiskAllocator(root, 1);
        Path sharedPath = findSharedPath(disk);
        AtomicInteger remainingCount = new AtomicInteger(300);
        Runnable createEndedGeneration = () -> {
            if (remainingCount.getAndDecrement() > 0) {
                assertThat(sharedPath
                                .resolve(remainingCount + "/content")
                                .toFile()
                                .mkdirs())
                        .isTrue();
            }
        };

        try (HostFolder directory = SharedDirectory.open(disk, "name", 1, createEndedGeneration)) {
            assertThat(directory.path()).startsWith(sharedPath);
        }

        assertThat(remainingCount).hasNegativeValue();
        assertThat(root).isEmptyDirectory();
    }

    @Test
    void sharedPathThatCanBeNeitherJoinedNorReplacedIsNamedInTheError() throws IOException {
        DiskAllocator disk = new DiskAllocator(root, 1);
        Path sharedPath = Files.createDirectory(findSharedPath(disk));
        Path link = Files.createSymbolicLink(sharedPath.resolve("link"), Path.of("missing"));

        assertThatThrownBy(() -> SharedDirectory.open(disk, "name", 1))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("Cannot join or replace the shared directory " + sharedPath);

        assertThat(StoreFixtures.listTree(root)).containsExactly(sharedPath, link);
    }

    @Test
    void symbolicLinkAtTheSharedPathIsNotFollowed(@TempDir Path linkTarget) throws IOException {
        BlockStore store = StoreFixtures.open(rig, root, "1m", "1m");
        Path sharedPath;
        try (HostFolder directory = store.openFolder("name", 1)) {
            sharedPath = directory.path().getParent().getParent();
        }
        Path unrelatedFile = Files.createFile(
                Files.createDirectory(linkTarget.resolve("other")).resolve("kept"));
        Files.createSymbolicLink(sharedPath, linkTarget);

        try (HostFolder directory = store.openFolder("name", 1)) {
            assertThat(directory.path().toRealPath()).startsWith(root.toRealPath());
        }
        StoreFixtures.open(rig, root, "1m", "1m");

        assertThat(unrelatedFile).exists();
        assertThat(StoreFixtures.listTree(root)).containsExactly(sharedPath);
    }

    @Test
    void openDirectoryCountsAgainstTheDiskBudget() throws IOException {
        BlockStore store = StoreFixtures.open(rig, root, "1m", "1m");
        HostFolder directory = store.openFolder("first", 1 << 20);

        assertThatThrownBy(() -> store.openFolder("second", 1)).isInstanceOf(StoreFullException.class);

        directory.close();
        directory.close();
        assertThat(store.usage().disk()).isZero();
    }

    @Test
    void sharedBlocksAreSeenByAllAndOutliveTheirWriterAndAnInterrupt() throws IOException {
        BlockStore writer = StoreFixtures.open(rig, root, "1m", "16m");
        BlockStore reader = StoreFixtures.open(rig, root, "0", "16m");
        assertThat(writer.share(1, "name", StoreFixtures.BLOCK_SIZE)).isPresent();
        assertThat(reader.share(1, "name", StoreFixtures.BLOCK_SIZE)).isPresent();

        Thread.currentThread().interrupt();
        StoreFixtures.put(writer, 1, 5);
        StoreFixtures.put(writer, 1, 2);
        assertThat(StoreFixtures.listPresent(writer, 1, 8)).containsExactly(2, 5);
        writer.close();
        assertThat(Thread.interrupted()).isTrue();

        assertThat(StoreFixtures.listPresent(reader, 1, 8)).containsExactly(2, 5);
        assertThat(writer.usage().memory() + writer.usage().disk()).isZero();
        reader.remove(1);
        assertThat(root).isEmptyDirectory();
    }

    private static Path findSharedPath(DiskAllocator disk) throws IOException {
        try (HostFolder directory = SharedDirectory.open(disk, "name", 1)) {
            return directory.path().getParent().getParent();
        }
    }
}
