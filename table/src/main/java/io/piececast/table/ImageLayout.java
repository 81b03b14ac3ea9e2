package io.piececast.table;

import static java.util.Objects.requireNonNull;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The sizes of a layer's image, which is the same in memory, in a file and in a stream: the pilots of its {@link
 * PerfectHash}, the slots, the overflow area, and 8 zero bytes that let a short field be read as a word.
 *
 * <p>If all entries have one size, a slot is an entry. An empty slot then repeats another slot's entry, which no lookup
 * can find there. Otherwise a slot starts with a tag byte: 0 if it is empty, and else 7 bits of the key's hash and the
 * overflow flag. The entry follows, or with that flag its 7-byte address in the overflow area.
 *
 * @param count the number of entries
 * @param entryBytes their total size
 * @param seed of the {@link KeyHash}
 */
record ImageLayout(EntryLayout entry, long count, long entryBytes, long seed, int slotWidth, long overflowBytes) {
    static final int OVERFLOW_FLAG = 1;
    static final int MIN_TAGGED_SLOT_BYTES = Long.BYTES;
    /** Two cache lines. A longer entry takes long enough to decode that a second miss matters little. */
    static final int MAX_TAGGED_SLOT_BYTES = 128;

    static final long MAX_ENTRY_AREA_BYTES = 1L << 42;
    static final int PADDING_BYTES = Long.BYTES;

    static final int CACHE_LINE_BYTES = 64;
    /** Slots grow by up to this many bytes in all to save one entry the second cache miss. */
    private static final int OVERFLOW_PENALTY_BYTES = 64;

    /**
     * Chooses the slot width with the least cost.
     *
     * @param sizeCounts the number of entries of each size below {@link #MAX_TAGGED_SLOT_BYTES}
     */
    static ImageLayout choose(EntryLog log, long seed, long[] sizeCounts) {
        long entryBytes = log.bytes().byteSize();
        if (!isTagged(log.layout(), log.count())) {
            return new ImageLayout(log.layout(), log.count(), entryBytes, seed, (int) (entryBytes / log.count()), 0);
        }
        long slotCount = PerfectHash.forCount(log.count()).slotCount();
        long overflowCount = log.count();
        long overflowBytes = entryBytes;
        ImageLayout best = null;
        long minCost = Long.MAX_VALUE;
        for (int width = 1; width <= MAX_TAGGED_SLOT_BYTES; width++) {
            overflowCount -= sizeCounts[width - 1];
            overflowBytes -= sizeCounts[width - 1] * (width - 1);
            long cost = slotCount * width + overflowBytes + overflowCount * OVERFLOW_PENALTY_BYTES;
            if (width >= MIN_TAGGED_SLOT_BYTES && cost < minCost) {
                minCost = cost;
                best = new ImageLayout(log.layout(), log.count(), entryBytes, seed, width, overflowBytes);
            }
        }
        return requireNonNull(best);
    }

    static ImageLayout read(DataInput in) throws IOException {
        return new ImageLayout(
                EntryLayout.read(in), in.readLong(), in.readLong(), in.readLong(), in.readInt(), in.readLong());
    }

    /** Throws unless a table can have this many entries in this many bytes. */
    static void checkEntrySizes(EntryLayout entry, long count, long entryBytes) throws IOException {
        if (count < 0
                || count > entryBytes
                || entryBytes > MAX_ENTRY_AREA_BYTES
                || entry.key().width() == 0) {
            throw CorruptionErrors.of("its header declares " + count + " entries in " + entryBytes + " bytes");
        }
    }

    /** Returns the tag of an entry that is in its slot. It is even and never 0. */
    static int getTag(long hash) {
        return Math.max(2, (int) hash & 0xfe);
    }

    void write(DataOutput out) throws IOException {
        entry.write(out);
        out.writeLong(count);
        out.writeLong(entryBytes);
        out.writeLong(seed);
        out.writeInt(slotWidth);
        out.writeLong(overflowBytes);
    }

    void validate() throws IOException {
        checkEntrySizes(entry, count, entryBytes);
        boolean isValidWidth = isTagged()
                ? slotWidth >= MIN_TAGGED_SLOT_BYTES && slotWidth <= MAX_TAGGED_SLOT_BYTES
                : slotWidth == entryBytes / count;
        if (!isValidWidth || overflowBytes < 0 || overflowBytes > entryBytes) {
            throw CorruptionErrors.of("its header declares slotWidth " + slotWidth + " and overflowBytes "
                    + overflowBytes + " for " + entryBytes + " bytes of entries");
        }
    }

    boolean isTagged() {
        return isTagged(entry, count);
    }

    PerfectHash perfectHash() {
        return PerfectHash.forCount(count);
    }

    long slotsOffset() {
        return Math.ceilDiv(perfectHash().bucketCount() * PerfectHash.PILOT_BYTES, CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
    }

    long overflowOffset() {
        return slotsOffset() + perfectHash().slotCount() * slotWidth;
    }

    long size() {
        return overflowOffset() + overflowBytes + PADDING_BYTES;
    }

    private static boolean isTagged(EntryLayout entry, long count) {
        return count == 0 || !entry.key().isFixed() || !entry.value().isFixed();
    }
}
