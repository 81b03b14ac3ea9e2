package io.piececast.table;

import java.lang.foreign.MemorySegment;

/** Parses the entry at an address. Not thread-safe. */
class EntryCursor {
    final MemorySegment bytes;
    long keyOffset;
    int keyLength;
    long valueOffset;
    int valueLength;

    private final FieldEncoding keyEncoding;
    private final FieldEncoding valueEncoding;
    private long address;
    private byte[] keyBuffer = new byte[0];

    EntryCursor(EntryLayout layout, MemorySegment bytes) {
        this.keyEncoding = layout.key();
        this.valueEncoding = layout.value();
        this.bytes = bytes;
    }

    final EntryCursor moveTo(long entryAddress) {
        address = entryAddress;
        keyLength = keyEncoding.length(bytes, entryAddress);
        keyOffset = entryAddress + keyEncoding.prefixSize(keyLength);
        valueLength = valueEncoding.length(bytes, keyOffset + keyLength);
        valueOffset = keyOffset + keyLength + valueEncoding.prefixSize(valueLength);
        return this;
    }

    final long address() {
        return address;
    }

    final long end() {
        return valueOffset + Math.max(0, valueLength);
    }

    /** Returns an array that starts with the key, and that the next call reuses. */
    final byte[] copyKey() {
        if (keyBuffer.length < keyLength) {
            keyBuffer = new byte[keyLength + Long.BYTES];
        }
        Segments.copy(bytes, keyOffset, keyBuffer, 0, keyLength);
        return keyBuffer;
    }

    final long hashKey(KeyHash hash) {
        return hash.of(copyKey(), 0, keyLength);
    }

    final boolean isRemoval() {
        return valueLength == FieldEncoding.ABSENT;
    }

    /** Returns the size that this entry has in a layer of the given layout. */
    final int sizeIn(EntryLayout other) {
        return other.key().size(keyLength) + other.value().size(valueLength);
    }

    final boolean hasLayout(EntryLayout other) {
        return keyEncoding.width() == other.key().width()
                && valueEncoding.width() == other.value().width();
    }

    final boolean hasKeyOf(EntryCursor other) {
        return keyLength == other.keyLength
                && Segments.matches(bytes, keyOffset, other.bytes, other.keyOffset, keyLength);
    }
}
