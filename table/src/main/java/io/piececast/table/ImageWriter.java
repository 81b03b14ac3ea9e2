package io.piececast.table;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Writes a layer's image from start to end. The image depends only on the set of entries and the hash seed. */
final class ImageWriter {
    /** The entries of this many slots are loaded together, so that their cache misses overlap. */
    private static final int BATCH_SLOTS = 128;

    private static final int WORDS = SlotAssignment.WORDS_PER_SLOT;

    private final SlotAssignment assignment;
    private final ImageLayout layout;
    private final long slotCount;
    private final boolean isTagged;
    private final MemorySegment log;
    private final EntryCursor logCursor;
    private final EntryBuffer.Sink sink;
    private final ByteSink out = ByteSink.forEntries();
    private final long[] batch;
    private long nextOverflowAddress;
    /** The entry that an untagged empty slot repeats. */
    private long fillerReference;

    ImageWriter(SlotAssignment assignment, ImageLayout layout, EntryBuffer.Sink sink) {
        this.assignment = assignment;
        this.layout = layout;
        this.slotCount = layout.perfectHash().slotCount();
        this.isTagged = layout.isTagged();
        this.log = assignment.log.bytes();
        this.logCursor = assignment.log.cursor();
        this.sink = sink;
        this.batch = new long[(int) Math.min(BATCH_SLOTS, slotCount) * WORDS];
        this.nextOverflowAddress = layout.overflowOffset();
    }

    /** Also adds each key's hash to {@code filter}. */
    void write(@Nullable KeyFilter filter) throws IOException {
        copy(assignment.pilots, 0, assignment.pilots.byteSize());
        out.putZeros((int) (layout.slotsOffset() - assignment.pilots.byteSize()));
        for (long slot = 0; !isTagged && fillerReference == 0; slot++) {
            assignment.copySlots(slot, batch, 1);
            fillerReference = batch[1];
        }
        for (long slot = 0; slot < slotCount; slot += BATCH_SLOTS) {
            writeSlots(loadBatch(slot, false), filter);
        }
        for (long slot = 0; slot < slotCount && layout.overflowBytes() > 0; slot += BATCH_SLOTS) {
            writeOverflow(loadBatch(slot, true));
        }
        out.putZeros(ImageLayout.PADDING_BYTES);
        sink.accept(out.bytes, out.length);
    }

    /** Prefetches the batch's overflowing entries or its other ones, and returns its number of slots. */
    private int loadBatch(long firstSlot, boolean overflowing) {
        int count = (int) Math.min(BATCH_SLOTS, slotCount - firstSlot);
        assignment.copySlots(firstSlot, batch, count);
        for (int i = 0; i < count; i++) {
            long reference = batch[WORDS * i + 1];
            int size = SlotAssignment.getSize(reference, logCursor);
            if (reference != 0 && overflows(size) == overflowing) {
                long address = SlotAssignment.getAddress(reference);
                Segments.prefetch(log, address);
                Segments.prefetch(log, address + size - 1);
            }
        }
        return count;
    }

    private void writeSlots(int count, @Nullable KeyFilter filter) throws IOException {
        for (int i = 0; i < count; i++) {
            long hash = batch[WORDS * i];
            long reference = batch[WORDS * i + 1];
            if (filter != null && reference != 0) {
                filter.add(hash);
            }
            if (isTagged) {
                writeTaggedSlot(hash, reference);
            } else {
                fillerReference = reference != 0 ? reference : fillerReference;
                out.putBytes(log, SlotAssignment.getAddress(fillerReference), layout.slotWidth());
            }
            flushIfFull();
        }
    }

    private void writeTaggedSlot(long hash, long reference) {
        int end = out.length + layout.slotWidth();
        int size = SlotAssignment.getSize(reference, logCursor);
        if (overflows(size)) {
            out.putLong(nextOverflowAddress << Byte.SIZE | ImageLayout.getTag(hash) | ImageLayout.OVERFLOW_FLAG);
            nextOverflowAddress += size;
        } else if (reference != 0) {
            out.putByte(ImageLayout.getTag(hash));
            out.putBytes(log, SlotAssignment.getAddress(reference), size);
        }
        out.putZeros(end - out.length);
    }

    private void writeOverflow(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            long reference = batch[WORDS * i + 1];
            int size = SlotAssignment.getSize(reference, logCursor);
            if (overflows(size)) {
                copy(log, SlotAssignment.getAddress(reference), size);
            }
        }
    }

    private boolean overflows(int entrySize) {
        return isTagged && entrySize >= layout.slotWidth();
    }

    private void copy(MemorySegment source, long offset, long length) throws IOException {
        for (long copied = 0; copied < length; copied += EntryBuffer.BLOCK_BYTES) {
            out.putBytes(source, offset + copied, (int) Math.min(EntryBuffer.BLOCK_BYTES, length - copied));
            flushIfFull();
        }
    }

    private void flushIfFull() throws IOException {
        if (out.length >= EntryBuffer.BLOCK_BYTES) {
            sink.accept(out.bytes, out.length);
            out.length = 0;
        }
    }
}
