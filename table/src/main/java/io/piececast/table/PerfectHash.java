package io.piececast.table;

/**
 * Maps each key of a layer to a slot of its own, in the manner of PTHash. A key's hash selects a partition and a bucket
 * of about 4 keys in it. The bucket's 16-bit pilot, which {@link PilotSearch} found, then selects the slot in the
 * partition. All partitions have the same size, so a lookup reads only the pilot, which is usually in the CPU cache.
 */
record PerfectHash(long partitionCount, int bucketsPerPartition, int slotsPerPartition) {
    static final int PILOT_BYTES = Short.BYTES;

    /** A partition's working set fits the L2 cache. */
    private static final int MAX_MEAN_PARTITION_KEYS = 8192;

    private static final int KEYS_PER_BUCKET = 4;
    /** A partition has room for this many standard deviations above the mean number of keys. */
    private static final int SPARE_DEVIATIONS = 6;
    /** Counts that differ slightly get the same sizes, so the unchanged partitions of two tables have the same bytes. */
    private static final int KEY_COUNT_STEP = 32;

    static PerfectHash forCount(long keyCount) {
        if (keyCount <= MAX_MEAN_PARTITION_KEYS) {
            int count = (int) keyCount;
            return new PerfectHash(1, count / KEYS_PER_BUCKET + 1, count + count / 16 + 8);
        }
        long partitionCount = Math.ceilDiv(keyCount, MAX_MEAN_PARTITION_KEYS);
        int meanCount = (int) Math.ceilDiv(keyCount, partitionCount * KEY_COUNT_STEP) * KEY_COUNT_STEP;
        return new PerfectHash(
                partitionCount, meanCount / KEYS_PER_BUCKET, meanCount + SPARE_DEVIATIONS * (int) Math.sqrt(meanCount));
    }

    long bucketCount() {
        return partitionCount * bucketsPerPartition;
    }

    long slotCount() {
        return partitionCount * slotsPerPartition;
    }

    /**
     * Maps the hash's high bits to a number below {@code range}, with no division. A key's bucket among all buckets thus
     * lies in its partition.
     */
    static long scale(long hash, long range) {
        return Math.multiplyHigh(hash >>> 1, range << 1);
    }

    /** Returns the index of a key's slot among all slots. */
    static long getSlot(long hash, int pilot, long partitionCount, int slotsPerPartition) {
        return scale(hash, partitionCount) * slotsPerPartition + getSlotInPartition(hash, pilot, slotsPerPartition);
    }

    static int getSlotInPartition(long hash, int pilot, int slotsPerPartition) {
        long mixed = (hash ^ (pilot * 0x9e3779b97f4a7c15L)) * 0xd6e8feb86659fd93L;
        return (int) (((mixed >>> 32) * slotsPerPartition) >>> 32);
    }
}
