package io.piececast.storage.offheap;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.piececast.config.Config;
import io.piececast.config.ConfigKey;
import io.piececast.spi.BlockStore;
import io.piececast.spi.PluginContext;
import io.piececast.spi.StoreProvider;
import io.piececast.spi.support.ScratchDirectory;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;

/** Provides the {@code offheap} store. */
public final class OffHeapStoreProvider implements StoreProvider {
    static final ConfigKey<Long> MEMORY = ConfigKey.ofSize("piececast.store.memory", 0, Long.MAX_VALUE)
            .defaultDescribedAs("half of the JVM's limit on direct memory")
            .doc(
                    "The most memory off the heap for pieces that no other JVM of the host reads. Further ones go to disk.");
    static final ConfigKey<Long> DISK = ConfigKey.ofSize("piececast.store.disk", 0, Long.MAX_VALUE)
            .defaultDescribedAs("half of the space that is free at the start")
            .doc(
                    "The most disk space for shared and spilled pieces, tables and files. 0 keeps pieces off the disk, and rejects tables and files.");
    static final ConfigKey<Path> DIRECTORY = ConfigKey.ofPath("piececast.store.dir")
            .defaultDescribedAs("java.io.tmpdir")
            .doc(
                    "A local directory, under which the store makes private ones. The JVMs of a user that name the same one share their copies.");

    @Override
    public String name() {
        return "offheap";
    }

    @Override
    public List<ConfigKey<?>> keys() {
        return List.of(MEMORY, DISK, DIRECTORY);
    }

    @Override
    public BlockStore create(PluginContext context) {
        Config config = context.config();
        Path root = config.find(DIRECTORY)
                .orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir")))
                .toAbsolutePath();
        SharedDirectory.sweep(root);
        ScratchDirectory.sweep(root);
        return new OffHeapStore(
                new SlabAllocator(config.find(MEMORY).orElseGet(() -> readDirectMemoryLimit() / 2)),
                new DiskAllocator(root, config.find(DISK).orElseGet(() -> DiskAllocator.getFreeSpace(root) / 2)));
    }

    /** The JVM does not apply its limit to arenas, but it says how much memory off the heap the user has planned for. */
    private static long readDirectMemoryLimit() {
        long configured = Long.parseLong(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("MaxDirectMemorySize")
                .getValue());
        return configured > 0 ? configured : Runtime.getRuntime().maxMemory();
    }
}
