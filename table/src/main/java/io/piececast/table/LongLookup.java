package io.piececast.table;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The shortest path to an 8-byte value by a {@code Long} key, for a table with no overlay. A lookup waits for one cache
 * miss, and the fewer instructions it has, the more lookups the CPU overlaps. So this repeats what {@link Layer} does,
 * with constant widths and no other object. Thread-safe.
 */
final class LongLookup {
    private static final int SLOT_BYTES = 2 * Long.BYTES;

    private final MemorySegment image;
    private final long partitionCount;
    private final long bucketCount;
    private final int slotsPerPartition;
    private final long slotsOffset;

    private LongLookup(Layer layer) {
        PerfectHash sizes = layer.layout.perfectHash();
        this.image = layer.image;
        this.partitionCount = sizes.partitionCount();
        this.bucketCount = sizes.bucketCount();
        this.slotsPerPartition = sizes.slotsPerPartition();
        this.slotsOffset = layer.layout.slotsOffset();
    }

    /** Returns null unless the table qualifies and its values are of the type {@code valueScalar}. */
    static @Nullable LongLookup tryCreate(Schema<?, ?> schema, LayeredEntries layers, Scalar valueScalar) {
        Layer base = layers.base();
        boolean qualifies = ScalarType.findScalar(schema.key()) == Scalar.LONG
                && ScalarType.findScalar(schema.value()) == valueScalar
                && layers.overlay() == null
                && !base.layout.isTagged()
                && base.hash.seed == KeyHash.DEFAULT_SEED;
        return qualifies ? new LongLookup(base) : null;
    }

    /** Returns the bits of the key's value. */
    long get(long key, long defaultBits) {
        MemorySegment bytes = image;
        long hash = KeyHash.mix(key);
        long bucket = PerfectHash.scale(hash, bucketCount);
        int pilot = bytes.get(Segments.SHORT_LAYOUT, bucket * PerfectHash.PILOT_BYTES) & 0xffff;
        long slot = slotsOffset + PerfectHash.getSlot(hash, pilot, partitionCount, slotsPerPartition) * SLOT_BYTES;
        long valueBits = bytes.get(Segments.LONG_LAYOUT, slot + Long.BYTES);
        long difference = bytes.get(Segments.LONG_LAYOUT, slot) ^ key;
        // No branch: where hits and misses are mixed, it would be mispredicted, and only after the cache miss.
        long missMask = (difference | -difference) >> (Long.SIZE - 1);
        return valueBits ^ ((valueBits ^ defaultBits) & missMask);
    }
}
