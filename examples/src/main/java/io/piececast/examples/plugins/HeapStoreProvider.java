package io.piececast.examples.plugins;

import io.piececast.config.ConfigKey;
import io.piececast.spi.BlockStore;
import io.piececast.spi.PluginContext;
import io.piececast.spi.StoreProvider;
import java.util.List;

/** Provides the store {@code heap}. */
public final class HeapStoreProvider implements StoreProvider {
    static final ConfigKey<Long> CAPACITY = ConfigKey.ofSize("piececast.store.heap.capacity", 0, Long.MAX_VALUE)
            .defaultValue(64L << 20)
            .doc("The maximum heap size of all pieces.");

    @Override
    public String name() {
        return "heap";
    }

    @Override
    public List<ConfigKey<?>> keys() {
        return List.of(CAPACITY);
    }

    @Override
    public BlockStore create(PluginContext context) {
        return new HeapStore(context.config().get(CAPACITY));
    }
}
