package io.piececast.runtime.crypto;

import java.util.Random;

/** The rolling hash that cuts bytes by their content. It is public and not cryptographic, and part of the wire format. */
public final class GearHash {
    private static final int WINDOW_LENGTH = 32;
    private static final long[] TABLE = createTable();

    private GearHash() {}

    /**
     * Returns the offset after the first byte from {@code start} at which the hash has enough leading zeros, or else
     * {@code limit}.
     *
     * @param meanDistance how far that is on average, a power of 2
     */
    public static int findBoundary(byte[] bytes, int start, int limit, int meanDistance) {
        long mask = ~(-1L >>> Integer.numberOfTrailingZeros(meanDistance));
        long hash = 0;
        for (int offset = start; offset < limit; offset++) {
            hash = (hash << 1) + TABLE[bytes[offset] & 0xFF];
            if ((hash & mask) == 0) {
                return offset + 1;
            }
        }
        return limit;
    }

    /** Returns a non-negative hash of the 32 bytes before {@code end}, which is independent of a boundary there. */
    public static int hashPrecedingBytes(byte[] bytes, int end) {
        long hash = 0;
        for (int offset = end - WINDOW_LENGTH; offset < end; offset++) {
            hash = 31 * hash + TABLE[bytes[offset] & 0xFF];
        }
        return (int) (hash >>> 33);
    }

    /** {@link Random}'s sequence is fixed by its specification. */
    private static long[] createTable() {
        Random random = new Random(1);
        long[] table = new long[256];
        for (int i = 0; i < table.length; i++) {
            table[i] = random.nextLong();
        }
        return table;
    }
}
