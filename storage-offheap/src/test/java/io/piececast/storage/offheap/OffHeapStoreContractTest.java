package io.piececast.storage.offheap;

import io.piececast.spi.StoreProvider;
import io.piececast.testkit.BlockStoreContract;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

class OffHeapStoreContractTest {
    abstract static class WithBudgets extends BlockStoreContract {
        @TempDir
        Path root;

        private final String memory;
        private final String disk;

        WithBudgets(String memory, String disk) {
            this.memory = memory;
            this.disk = disk;
        }

        @Override
        protected StoreProvider provider() {
            return new OffHeapStoreProvider();
        }

        @Override
        protected Properties settings() {
            return StoreFixtures.createSettings(root, memory, disk);
        }
    }

    @Nested
    class InMemory extends WithBudgets {
        InMemory() {
            super("16m", "0");
        }
    }

    @Nested
    class OnDisk extends WithBudgets {
        OnDisk() {
            super("0", "16m");
        }
    }

    @Nested
    class Spilling extends WithBudgets {
        Spilling() {
            super("100k", "16m");
        }
    }
}
