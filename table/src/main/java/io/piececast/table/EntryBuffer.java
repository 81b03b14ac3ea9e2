package io.piececast.table;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Buffers complete entries on the heap, and passes them to a sink in blocks. Not thread-safe. */
final class EntryBuffer {
    static final int BLOCK_BYTES = 256 << 10;

    /** The most that a key and its value may take together. */
    static final int MAX_ENTRY_BYTES = (1 << 30) - 2 * FieldEncoding.MAX_PREFIX_BYTES;

    /** Receives bytes, and must not retain the array. */
    interface Sink {
        void accept(byte[] block, int length) throws IOException;
    }

    final EntryLayout layout;
    private final Sink sink;
    private ByteSink block = ByteSink.forEntries();
    private int committedLength;
    private long count;
    private long flushedBytes;

    EntryBuffer(EntryLayout layout, Sink sink) {
        this.layout = layout;
        this.sink = sink;
    }

    static IllegalArgumentException newTooLargeException() {
        return new IllegalArgumentException("the entry takes more than 1 GiB");
    }

    long count() {
        return count;
    }

    long size() {
        return flushedBytes + committedLength;
    }

    /** Returns the sink for the next entry's fields, which are discarded unless {@link #commitEntry} follows. */
    ByteSink startEntry() {
        block.length = committedLength;
        return block;
    }

    void commitEntry() throws IOException {
        if (block.length - committedLength > MAX_ENTRY_BYTES) {
            throw newTooLargeException();
        }
        committedLength = block.length;
        count++;
        if (committedLength >= BLOCK_BYTES) {
            flush();
        }
    }

    void add(EntryCursor entry) throws IOException {
        ByteSink out = startEntry();
        if (entry.hasLayout(layout)) {
            // One copy in place of two: each has a fixed cost, which is high until C2 has compiled it.
            out.putBytes(entry.bytes, entry.address(), entry.sizeIn(layout));
        } else {
            putField(layout.key(), entry.bytes, entry.keyOffset, entry.keyLength);
            putField(layout.value(), entry.bytes, entry.valueOffset, entry.valueLength);
        }
        commitEntry();
    }

    void addRemoval(EntryCursor entry) throws IOException {
        ByteSink out = startEntry();
        putField(layout.key(), entry.bytes, entry.keyOffset, entry.keyLength);
        layout.value().putPrefix(out, FieldEncoding.ABSENT);
        commitEntry();
    }

    void flush() throws IOException {
        if (committedLength > 0) {
            sink.accept(block.bytes, committedLength);
            flushedBytes += committedLength;
            committedLength = 0;
            if (block.bytes.length > 4 * BLOCK_BYTES) {
                block = ByteSink.forEntries();
            }
        }
    }

    private void putField(FieldEncoding encoding, MemorySegment source, long offset, int length) {
        encoding.putPrefix(block, length);
        block.putBytes(source, offset, Math.max(0, length));
    }
}
