package io.piececast.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class UnreleasedLayerTrackerTest {
    private final List<Layer> reachableLayers = new ArrayList<>();

    @Test
    void collectionIsRequestedOnlyWhenAbandonedLayersExceedTheBound() {

        WeakReference<Object> old = createTenuredGarbage();
        for (int i = 0; i < 1001 && !old.refersTo(null); i++) {
            reachableLayers.add(createAbandonedLayer());
        }
        assertThat(old.refersTo(null)).as("collected within the limit").isTrue();

        old = createTenuredGarbage();
        for (int i = 0; i < 100; i++) {
            reachableLayers.add(createAbandonedLayer());
        }
        assertThat(old.refersTo(null))
                .as("collected again for the layers that survived")
                .isFalse();
    }

    private static WeakReference<Object> createTenuredGarbage() {
        Object object = new Object();
        WeakReference<Object> reference = new WeakReference<>(object);
        try {
            System.gc();
            return reference;
        } finally {
            Reference.reachabilityFence(object);
        }
    }

    private static Layer createAbandonedLayer() {
        ImageLayout layout = new ImageLayout(
                new EntryLayout(FieldEncoding.VARIABLE, FieldEncoding.VARIABLE), 0, 0, KeyHash.DEFAULT_SEED, 8, 0);
        LayerMemory memory = LayerMemory.createOffHeap();
        Layer layer = new Layer(layout, memory.allocateNative(layout.size()), null, memory);
        layer.abandon();
        return layer;
    }
}
