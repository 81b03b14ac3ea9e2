package io.piececast.storage.offheap;

import static io.piececast.storage.offheap.StoreFixtures.BLOCK_SIZE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.piececast.spi.BlockStore;
import io.piececast.testkit.PluginRig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OnDemandSharingTest {
    private final PluginRig rig = new PluginRig();

    @TempDir
    Path root;

    @AfterEach
    void closeStores() {
        rig.close();
    }

    @Test
    void soleHolderWritesNoBlockToDisk() throws IOException {
        BlockStore store = openSharing("16m");

        StoreFixtures.putBlocks(store, 1, 20);

        assertThat(StoreFixtures.listPresent(store, 1, 21)).hasSize(20);
        assertThat(store.usage().disk()).isZero();
        assertThat(StoreFixtures.listTree(root)).noneMatch(path -> path.endsWith("blocks-v1"));
    }

    @Test
    void aLateStoreGetsEveryBlockAndTheFirstFreesItsMemory() {
        BlockStore first = openSharing("16m");
        StoreFixtures.putBlocks(first, 1, 20);

        BlockStore late = openSharing("16m");

        await().untilAsserted(() -> assertThat(first.usage().memory()).isZero());
        assertThat(StoreFixtures.listPresent(late, 1, 20)).hasSize(20);
        assertThat(StoreFixtures.listPresent(first, 1, 20)).hasSize(20);
        assertThat(first.usage().disk()).isEqualTo(20L * BLOCK_SIZE);
    }

    @Test
    void noBlockStaysPrivateWhenAStoreJoinsDuringThePuts() {
        BlockStore first = StoreFixtures.open(rig, root, "64m", "64m");
        BlockStore second = StoreFixtures.open(rig, root, "64m", "64m");
        for (int round = 0; round < 5; round++) {
            long group = round;
            assertThat(first.shareOnDemand(group, "name" + group, BLOCK_SIZE)).isPresent();
            CompletableFuture<Void> puts = CompletableFuture.runAsync(() -> StoreFixtures.putBlocks(first, group, 100));
            StoreFixtures.put(first, group, 100);

            assertThat(second.shareOnDemand(group, "name" + group, BLOCK_SIZE)).isPresent();

            puts.join();
            await().untilAsserted(() ->
                    assertThat(StoreFixtures.listPresent(second, group, 101)).hasSize(101));
        }
    }

    @Test
    void blocksAboveTheMemoryBudgetGoToTheSharedFile() {
        BlockStore store = openSharing("256k");

        StoreFixtures.putBlocks(store, 1, 10);

        assertThat(store.usage().disk()).isEqualTo(6L * BLOCK_SIZE);
        assertThat(StoreFixtures.listPresent(store, 1, 10)).hasSize(10);
        store.remove(1);
        assertThat(root).isEmptyDirectory();
    }

    private BlockStore openSharing(String memory) {
        BlockStore store = StoreFixtures.open(rig, root, memory, "16m");
        assertThat(store.shareOnDemand(1, "name", BLOCK_SIZE)).isPresent();
        return store;
    }
}
