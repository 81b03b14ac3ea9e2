package io.piececast.table;

import io.piececast.spi.support.LastResortGc;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Tracks layers that may still have readers, and that only garbage collection can therefore free. The collector does
 * not see their size, and an idle heap may go uncollected for days, so this requests a collection when they exceed a
 * bound. Thread-safe.
 */
final class UnreleasedLayerTracker {
    private static final int MIN_COUNT = 3;
    private static final long MAX_BYTES = 256 << 20;
    /** Each has a few mappings, of the 65,530 that Linux allows a process. */
    private static final int MAX_COUNT = 1_000;

    private static final Map<Layer, Long> SIZES = new WeakHashMap<>();

    /** With the one that survived the last collection, at most 4 are mapped at once. */
    private static final int MAX_FEED_SOURCES = 3;

    private static final Set<LayerMemory> FEED_SOURCES = Collections.newSetFromMap(new WeakHashMap<>());

    private UnreleasedLayerTracker() {}

    /**
     * Tracks the memory of a table that a feed has published, which its builder may or may not still hold. Not the layer:
     * a young collection can free that, while its memory, which dates from the start of the build, is already old.
     */
    static void addFeedSource(LayerMemory memory) {
        synchronized (FEED_SOURCES) {
            FEED_SOURCES.add(memory);
            FEED_SOURCES.removeIf(source -> !source.hasNativeMemory());
            if (FEED_SOURCES.size() < MAX_FEED_SOURCES) {
                return;
            }
            FEED_SOURCES.clear();
        }
        LastResortGc.collect();
    }

    static void add(Layer layer) {
        synchronized (SIZES) {
            SIZES.put(layer, layer.image.byteSize());
            long bytes = SIZES.values().stream().mapToLong(Long::longValue).sum();
            if (SIZES.size() <= MIN_COUNT || (bytes <= MAX_BYTES && SIZES.size() <= MAX_COUNT)) {
                return;
            }
            // Layers that survive are in use, and must not cause another collection.
            SIZES.clear();
        }
        LastResortGc.collect();
    }
}
