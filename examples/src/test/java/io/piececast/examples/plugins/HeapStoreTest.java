package io.piececast.examples.plugins;

import io.piececast.spi.StoreProvider;
import io.piececast.testkit.BlockStoreContract;

class HeapStoreTest extends BlockStoreContract {
    @Override
    protected StoreProvider provider() {
        return new HeapStoreProvider();
    }
}
