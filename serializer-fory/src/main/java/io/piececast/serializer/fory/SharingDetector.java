package io.piececast.serializer.fory;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** Detects a second reference to an object that Fory does not track. Not thread-safe. */
final class SharingDetector {
    /** A lookup costs more than writing a short string, so short strings are sampled after this many. */
    private static final int UNSAMPLED_STRING_COUNT = 1 << 16;

    /** A prime, so that the sample covers every column of a table. */
    private static final int SAMPLING_INTERVAL = 61;

    private static final int MAX_SAMPLED_CHARS = 128;
    private static final int BATCH_SIZE = 128;

    /** Below this, rehashing costs more than empty slots do. */
    private static final int LARGE_SLOT_COUNT = 1 << 21;

    private final List<Object> objects = new ArrayList<>();

    /**
     * Each slot is 0, or an identity hash above a one-based index into {@link #objects}. Unlike in an
     * {@link IdentityHashMap}, a store needs no GC barrier, and rehashing loads no object.
     */
    private long[] slots = new long[64];

    private final int[] pendingHashes = new int[BATCH_SIZE];
    private int pendingCount;
    private long stringCount;
    private ReferenceTracking requiredTracking = ReferenceTracking.NONE;

    @SuppressWarnings("UnusedVariable") // Keeps the JIT compiler from removing the loads.
    private long prefetchSum;

    /** Like {@link #add}, but may skip a short string in a value with many strings. */
    void addString(String text) {
        stringCount++;
        if (stringCount <= UNSAMPLED_STRING_COUNT
                || stringCount % SAMPLING_INTERVAL == 0
                || text.length() > MAX_SAMPLED_CHARS) {
            add(text);
        }
    }

    void add(Object object) {
        objects.add(object);
        pendingHashes[pendingCount++] = System.identityHashCode(object);
        if (pendingCount == BATCH_SIZE) {
            insertPending();
        }
    }

    /** Returns the lowest level that covers the objects that were added twice. */
    ReferenceTracking getRequiredTracking() {
        insertPending();
        return requiredTracking;
    }

    private void insertPending() {
        // With no branch on the loaded values, these cache misses overlap.
        for (int i = 0; i < pendingCount; i++) {
            prefetchSum += slots[pendingHashes[i] & (slots.length - 1)];
        }
        for (int i = 0; i < pendingCount; i++) {
            insert(objects.size() - pendingCount + i, pendingHashes[i]);
        }
        pendingCount = 0;
    }

    private void insert(int objectIndex, int hash) {
        Object object = objects.get(objectIndex);
        int mask = slots.length - 1;
        int index = hash & mask;
        for (; slots[index] != 0; index = (index + 1) & mask) {
            if (getHash(slots[index]) == hash && objects.get((int) slots[index] - 1) == object) {
                boolean needsAll = object instanceof String || requiredTracking == ReferenceTracking.ALL;
                requiredTracking = needsAll ? ReferenceTracking.ALL : ReferenceTracking.OBJECTS;
                return;
            }
        }
        slots[index] = (long) hash << Integer.SIZE | (objectIndex + 1);
        if (objectIndex >= slots.length / 4 * 3) {
            rehash();
        }
    }

    private void rehash() {
        long[] grown = new long[slots.length * (slots.length < LARGE_SLOT_COUNT ? 8 : 2)];
        int mask = grown.length - 1;
        for (long slot : slots) {
            if (slot != 0) {
                int index = getHash(slot) & mask;
                while (grown[index] != 0) {
                    index = (index + 1) & mask;
                }
                grown[index] = slot;
            }
        }
        slots = grown;
    }

    private static int getHash(long slot) {
        return (int) (slot >>> Integer.SIZE);
    }
}
