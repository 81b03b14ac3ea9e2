package io.piececast.storage.offheap;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.BlockId;
import io.piececast.spi.BlockLease;
import io.piececast.spi.BlockStore;
import io.piececast.spi.PluginKind;
import io.piececast.testkit.PluginRig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Stores with given budgets, and blocks whose bytes follow from their ids. */
final class StoreFixtures {
    static final int BLOCK_SIZE = 64 << 10;

    private StoreFixtures() {}

    static Properties createSettings(Path root, String memory, String disk) {
        Properties settings = new Properties();
        settings.setProperty("piececast.store.dir", root.toString());
        settings.setProperty("piececast.store.memory", memory);
        settings.setProperty("piececast.store.disk", disk);
        return settings;
    }

    static BlockStore open(PluginRig rig, Path root, String memory, String disk) {
        return rig.create(PluginKind.STORE, new OffHeapStoreProvider(), createSettings(root, memory, disk));
    }

    static void put(BlockStore store, long group, int index) {
        store.put(new BlockId(group, index), createBlock(group, index));
    }

    static void putBlocks(BlockStore store, long group, int blockCount) {
        IntStream.range(0, blockCount).forEach(index -> put(store, group, index));
    }

    /** Returns the indexes that the store still has, and fails if any of them has wrong bytes. */
    static List<Integer> listPresent(BlockStore store, long group, int blockCount) {
        List<Integer> present = new ArrayList<>();
        for (int index = 0; index < blockCount; index++) {
            Optional<BlockLease> found = store.get(new BlockId(group, index));
            if (found.isPresent()) {
                try (BlockLease lease = found.get()) {
                    assertThat(lease.bytes().mismatch(createBlock(group, index)))
                            .isEqualTo(-1);
                }
                present.add(index);
            }
        }
        return present;
    }

    static List<Path> listTree(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.skip(1).sorted().toList();
        }
    }

    private static ByteBuffer createBlock(long group, int index) {
        byte[] bytes = new byte[BLOCK_SIZE];
        new SplittableRandom(group << 32 | index).nextBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }
}
