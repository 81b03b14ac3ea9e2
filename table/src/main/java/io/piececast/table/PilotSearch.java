package io.piececast.table;

import java.util.Arrays;

/**
 * Finds the pilots of one partition at a time. The result depends only on the set of hashes, and not on their order. Not
 * thread-safe.
 */
final class PilotSearch {
    private static final int MAX_PILOT = 0xffff;
    /** Random hashes need about 15. The bound keeps keys that were chosen to collide from taking long. */
    private static final int MAX_TRIALS_PER_SLOT = 300;

    /** The pilot of each bucket. */
    final short[] pilots;

    private final PerfectHash sizes;
    /** The hashes and their indexes, sorted by bucket. */
    private final long[] sortedHashes;

    private final int[] sortedIndexes;
    private final int[] bucketStarts;
    private final int[] bucketOrder;
    private final int[] sortedSlots;
    /** Bytes, so that it fits the L1 cache. */
    private final byte[] isOccupied;

    private int remainingTrials;

    PilotSearch(PerfectHash sizes) {
        this.sizes = sizes;
        this.pilots = new short[sizes.bucketsPerPartition()];
        this.isOccupied = new byte[sizes.slotsPerPartition()];
        this.sortedHashes = new long[isOccupied.length];
        this.sortedIndexes = new int[isOccupied.length];
        this.bucketStarts = new int[pilots.length + 1];
        this.bucketOrder = new int[pilots.length];
        this.sortedSlots = new int[isOccupied.length];
    }

    /** Sorts the first {@code count} hashes, which all belong to {@code partition}, into their buckets. */
    void load(long partition, long[] hashes, int count) {
        long bucketCount = sizes.bucketCount();
        long firstBucket = partition * pilots.length;
        Arrays.fill(bucketStarts, 0);
        for (int i = 0; i < count; i++) {
            bucketStarts[(int) (PerfectHash.scale(hashes[i], bucketCount) - firstBucket)]++;
        }
        for (int bucket = 1; bucket < bucketStarts.length; bucket++) {
            bucketStarts[bucket] += bucketStarts[bucket - 1];
        }
        for (int i = 0; i < count; i++) {
            int position = --bucketStarts[(int) (PerfectHash.scale(hashes[i], bucketCount) - firstBucket)];
            sortedHashes[position] = hashes[i];
            sortedIndexes[position] = i;
        }
    }

    /** Returns the indexes of two equal hashes, or an empty array if all differ. */
    int[] findEqualHashes() {
        for (int bucket = 0; bucket < pilots.length; bucket++) {
            for (int i = bucketStarts[bucket] + 1; i < bucketStarts[bucket + 1]; i++) {
                for (int j = bucketStarts[bucket]; j < i; j++) {
                    if (sortedHashes[i] == sortedHashes[j]) {
                        return new int[] {sortedIndexes[i], sortedIndexes[j]};
                    }
                }
            }
        }
        return new int[0];
    }

    /** Fills {@link #pilots}, and returns false if that takes too many trials. */
    boolean search() {
        sortBucketsByDescendingSize();
        Arrays.fill(isOccupied, (byte) 0);
        remainingTrials = MAX_TRIALS_PER_SLOT * isOccupied.length;
        for (int bucket : bucketOrder) {
            int pilot = findPilot(bucketStarts[bucket], bucketStarts[bucket + 1]);
            if (pilot < 0) {
                return false;
            }
            pilots[bucket] = (short) pilot;
        }
        return true;
    }

    /** After a search, sets each {@code slots[i]} to the slot of the hash that was loaded at index {@code i}. */
    void copySlots(int[] slots) {
        for (int i = 0; i < bucketStarts[pilots.length]; i++) {
            slots[sortedIndexes[i]] = sortedSlots[i];
        }
    }

    /** Large buckets need many free slots, so they go first. */
    private void sortBucketsByDescendingSize() {
        int maxSize = 0;
        for (int bucket = 0; bucket < pilots.length; bucket++) {
            maxSize = Math.max(maxSize, getBucketSize(bucket));
        }
        int[] positions = new int[maxSize + 2];
        for (int bucket = 0; bucket < pilots.length; bucket++) {
            positions[maxSize - getBucketSize(bucket) + 1]++;
        }
        for (int i = 1; i < positions.length; i++) {
            positions[i] += positions[i - 1];
        }
        for (int bucket = 0; bucket < pilots.length; bucket++) {
            bucketOrder[positions[maxSize - getBucketSize(bucket)]++] = bucket;
        }
    }

    private int getBucketSize(int bucket) {
        return bucketStarts[bucket + 1] - bucketStarts[bucket];
    }

    /** Returns the first pilot that puts the hashes from {@code start} to {@code end} in free slots, or -1. */
    private int findPilot(int start, int end) {
        if (start == end) {
            return 0;
        }
        int maxPilot = Math.min(MAX_PILOT, remainingTrials);
        long firstHash = sortedHashes[start];
        long lastHash = sortedHashes[end - 1];
        byte[] occupied = isOccupied;
        for (int pilot = 0; pilot <= maxPilot; pilot++) {
            // Two hashes reject most pilots, with one branch that is predicted well.
            int conflict = occupied[PerfectHash.getSlotInPartition(firstHash, pilot, occupied.length)]
                    | occupied[PerfectHash.getSlotInPartition(lastHash, pilot, occupied.length)];
            if (conflict == 0 && tryOccupy(start, end, pilot)) {
                remainingTrials -= pilot;
                return pilot;
            }
        }
        return -1;
    }

    /** Fails if a slot is occupied, perhaps by another hash of the bucket. */
    private boolean tryOccupy(int start, int end, int pilot) {
        for (int i = start; i < end; i++) {
            int slot = PerfectHash.getSlotInPartition(sortedHashes[i], pilot, isOccupied.length);
            if (isOccupied[slot] != 0) {
                for (int j = start; j < i; j++) {
                    isOccupied[sortedSlots[j]] = 0;
                }
                return false;
            }
            isOccupied[slot] = 1;
            sortedSlots[i] = slot;
        }
        return true;
    }
}
