package io.piececast.table;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.Function;

/**
 * Joins the values of equal keys in a log, in the order in which they were added. Its hash table has two words for each
 * key: the address of its first entry plus one, and the length of its values or, later, where the next one goes.
 */
final class RowGrouper {
    private static final int GROUP_BYTES = 2 * Long.BYTES;
    private static final long ADDRESS_MASK = (1L << Address.BITS) - 1;

    private final EntryLog log;
    private final KeyHash hash;
    private final long capacity;
    private final MemorySegment groups;
    private final EntryCursor candidate;

    private RowGrouper(EntryLog log, StorageTarget storage, LayerMemory memory) throws IOException {
        this.log = log;
        this.hash = KeyHash.random(log.layout().key());
        this.capacity = log.count() + log.count() / 2 + 1;
        this.groups = storage.allocateScratch(capacity * GROUP_BYTES, memory);
        this.candidate = log.cursor();
    }

    /** Returns a log with each key once, which {@code memory} owns. Values must have a length prefix. */
    static EntryLog group(
            EntryLog log, StorageTarget storage, LayerMemory memory, Function<EntryCursor, RuntimeException> onTooLarge)
            throws IOException {
        RowGrouper grouper = new RowGrouper(log, storage, memory);
        long keyCount = grouper.sumValueLengths(onTooLarge);
        long maxSize = log.bytes().byteSize() + keyCount * FieldEncoding.MAX_PREFIX_BYTES;
        MemorySegment target = storage.allocateScratch(maxSize, memory);
        return new EntryLog(log.layout(), target.asSlice(0, grouper.copyGroups(target)), keyCount);
    }

    /** Returns the number of distinct keys. */
    private long sumValueLengths(Function<EntryCursor, RuntimeException> onTooLarge) {
        long keyCount = 0;
        EntryCursor entry = log.cursor();
        for (long address = 0; address < log.bytes().byteSize(); address = entry.end()) {
            long group = findOrAddGroup(entry.moveTo(address));
            keyCount += getFirstAddress(group) == address ? 1 : 0;
            long length = Segments.getLong(groups, group + Long.BYTES) + entry.valueLength;
            if (length + entry.keyLength > EntryBuffer.MAX_ENTRY_BYTES) {
                throw onTooLarge.apply(entry);
            }
            Segments.setLong(groups, group + Long.BYTES, length);
        }
        return keyCount;
    }

    /** Returns the size of the result. */
    private long copyGroups(MemorySegment target) {
        long size = 0;
        ByteSink head = ByteSink.forEntries();
        EntryCursor entry = log.cursor();
        for (long address = 0; address < log.bytes().byteSize(); address = entry.end()) {
            long group = findOrAddGroup(entry.moveTo(address));
            long position = Segments.getLong(groups, group + Long.BYTES);
            if (getFirstAddress(group) == address) {
                int totalLength = (int) position;
                head.length = 0;
                head.putBytes(log.bytes(), address, log.layout().key().size(entry.keyLength));
                FieldEncoding.VARIABLE.putPrefix(head, totalLength);
                MemorySegment.copy(head.bytes, 0, target, ValueLayout.JAVA_BYTE, size, head.length);
                position = size + head.length;
                size = position + totalLength;
            }
            MemorySegment.copy(log.bytes(), entry.valueOffset, target, position, entry.valueLength);
            Segments.setLong(groups, group + Long.BYTES, position + entry.valueLength);
        }
        return size;
    }

    /** Returns the offset of the key's group. Bits of the hash above the address save most comparisons of keys. */
    private long findOrAddGroup(EntryCursor entry) {
        long keyHash = entry.hashKey(hash);
        long tag = keyHash << Address.BITS;
        for (long index = PerfectHash.scale(keyHash, capacity); ; index = index + 1 == capacity ? 0 : index + 1) {
            long group = index * GROUP_BYTES;
            long word = Segments.getLong(groups, group);
            if (word == 0) {
                Segments.setLong(groups, group, tag | (entry.address() + 1));
                return group;
            }
            if ((word & ~ADDRESS_MASK) == tag && entry.hasKeyOf(candidate.moveTo(getFirstAddress(group)))) {
                return group;
            }
        }
    }

    private long getFirstAddress(long group) {
        return (Segments.getLong(groups, group) & ADDRESS_MASK) - 1;
    }
}
