package io.piececast.table;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Entries one after another, in the order in which they were added. A layer is built from one. */
record EntryLog(EntryLayout layout, MemorySegment bytes, long count) {
    EntryCursor cursor() {
        return new EntryCursor(layout, bytes);
    }

    /** Checks the framing of entries that came from a stream. */
    void validate() throws IOException {
        EntryCursor entry = cursor();
        long actualCount = 0;
        for (long address = 0; address < bytes.byteSize(); address = entry.end()) {
            try {
                entry.moveTo(address);
            } catch (IndexOutOfBoundsException _) {
                throw CorruptionErrors.of("the entry at offset " + address + " is truncated");
            }
            if (entry.keyLength < 0
                    || entry.valueLength < 0
                    || entry.end() > bytes.byteSize()
                    || (long) entry.keyLength + entry.valueLength > EntryBuffer.MAX_ENTRY_BYTES) {
                throw CorruptionErrors.of("the entry at offset " + address + " has key length " + entry.keyLength
                        + " and value length " + entry.valueLength);
            }
            actualCount++;
        }
        if (actualCount != count) {
            throw CorruptionErrors.of("it has " + actualCount + " entries, and its header declares " + count);
        }
    }
}
