package io.piececast.core.content;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Finds the first occurrence of a chunk among the pieces that were added, by open addressing. Not thread-safe. */
final class ChunkLookup {
    static final int ABSENT = -1;
    private static final int CHUNK_BITS = 6;

    /** Random, so that no origin can choose chunks that collide. */
    private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;

    private final List<Outline> outlines = new ArrayList<>();

    /** Each element is a location plus 1, or 0. */
    private int[] table = new int[64];

    private int chunkCount;

    static int getPieceIndex(int location) {
        return location >>> CHUNK_BITS;
    }

    static int getChunk(int location) {
        return location & ((1 << CHUNK_BITS) - 1);
    }

    int pieceCount() {
        return outlines.size();
    }

    /** Adds the next piece, and returns the mask of its chunks that have occurred before. */
    long add(Outline outline) {
        if (2 * (chunkCount + outline.chunkCount()) > table.length) {
            grow();
        }
        int pieceIndex = outlines.size();
        outlines.add(outline);
        long duplicates = 0;
        for (int chunk = 0; chunk < outline.chunkCount(); chunk++) {
            int bucket = findBucket(outline, chunk);
            if (table[bucket] == 0) {
                table[bucket] = ((pieceIndex << CHUNK_BITS) | chunk) + 1;
                chunkCount++;
            } else {
                duplicates |= 1L << chunk;
            }
        }
        return duplicates;
    }

    /** Returns the location of a chunk with the same content, or {@link #ABSENT}. */
    int find(Outline outline, int chunk) {
        return table[findBucket(outline, chunk)] - 1;
    }

    private int findBucket(Outline outline, int chunk) {
        int mask = table.length - 1;
        int bucket = (int) ((outline.getHashPrefix(chunk) * multiplier) >>> Long.numberOfLeadingZeros(mask));
        for (int location; (location = table[bucket] - 1) != ABSENT; bucket = (bucket + 1) & mask) {
            if (outline.isEqual(chunk, outlines.get(getPieceIndex(location)), getChunk(location))) {
                break;
            }
        }
        return bucket;
    }

    private void grow() {
        int[] previous = table;
        table = new int[4 * previous.length];
        for (int element : previous) {
            if (element != 0) {
                table[findBucket(outlines.get(getPieceIndex(element - 1)), getChunk(element - 1))] = element;
            }
        }
    }
}
