/** The {@code offheap} store. */
module io.piececast.storage.offheap {
    requires transitive io.piececast;
    requires jdk.management;

    exports io.piececast.storage.offheap;

    provides io.piececast.spi.StoreProvider with
            io.piececast.storage.offheap.OffHeapStoreProvider;
}
