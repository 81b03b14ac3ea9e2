package io.piececast.table;

import io.piececast.BroadcastException;
import io.piececast.StoreFullException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Collects entries in a log, and builds one layer from it. Closing it frees the log. */
final class LayerBuilder implements AutoCloseable {
    private final EntryLayout layout;
    private final StorageTarget storage;
    private final LayerMemory scratchMemory;
    private final SegmentWriter logWriter;
    private final List<EntryBuffer> buffers = new ArrayList<>();
    private long copiedCount;
    private boolean needsValidation;

    LayerBuilder(EntryLayout layout, StorageTarget storage) {
        this.layout = layout;
        this.storage = storage;
        this.scratchMemory = storage.newMemory();
        this.logWriter = new SegmentWriter(scratchMemory, storage.scratch(), SegmentWriter.UNKNOWN_CAPACITY);
    }

    static BroadcastException newWriteException(IOException cause) {
        return new StoreFullException(
                "A table could not be written to its temporary file: " + cause + ". Check that java.io.tmpdir, or the"
                        + " directory given to the builder, exists and has free space.",
                cause);
    }

    /** Returns a buffer that one thread can fill while others fill theirs. */
    EntryBuffer newBuffer() {
        EntryBuffer buffer = new EntryBuffer(layout, (block, length) -> {
            storage.checkNotCancelled();
            logWriter.append(block, length);
        });
        buffers.add(buffer);
        return buffer;
    }

    /** Adds {@code count} entries that an {@link EntryBuffer} has encoded in {@code size} bytes, while no buffer is filled. */
    void copyEntries(InputStream in, long count, long size) throws IOException {
        copiedCount += count;
        needsValidation = true;
        logWriter.appendFrom(in, size);
    }

    /** Returns zero bytes that {@link #close} frees. */
    MemorySegment allocateScratch(long size) throws IOException {
        return storage.allocateScratch(size, scratchMemory);
    }

    /** Returns the layer, for keys that the caller knows to be distinct. */
    Layer finish() throws IOException {
        return build(finishLog(), false);
    }

    /** As {@link #finish}, with a Bloom filter. */
    Layer finishOverlay() throws IOException {
        return build(finishLog(), true);
    }

    /** Returns the layer, or throws the result of {@code onDuplicate} if a key occurs twice. */
    Layer finishWithDuplicateCheck(Function<EntryCursor, RuntimeException> onDuplicate) throws IOException {
        EntryLog log = finishLog();
        SlotAssignment assignment = new SlotAssignment(log, storage, scratchMemory);
        long duplicate = assignment.assign();
        if (duplicate != Address.NONE) {
            throw onDuplicate.apply(log.cursor().moveTo(duplicate));
        }
        return writeImage(assignment, false);
    }

    /** Returns the layer, in which a key's value is the concatenation of all values that were added for it. */
    Layer finishGrouped(Function<EntryCursor, RuntimeException> onTooLarge) throws IOException {
        EntryLog log = finishLog();
        // Duplicates usually show in the first partition, and without them the rows are grouped already.
        SlotAssignment assignment = new SlotAssignment(log, storage, scratchMemory);
        return assignment.assign() == Address.NONE
                ? writeImage(assignment, false)
                : build(RowGrouper.group(log, storage, scratchMemory, onTooLarge), false);
    }

    @Override
    public void close() throws IOException {
        buffers.clear();
        scratchMemory.free();
        logWriter.close();
    }

    private EntryLog finishLog() throws IOException {
        long count = copiedCount;
        for (EntryBuffer buffer : buffers) {
            buffer.flush();
            count += buffer.count();
        }
        EntryLog log = new EntryLog(layout, logWriter.finish(), count);
        if (needsValidation) {
            log.validate();
        }
        return log;
    }

    private Layer build(EntryLog log, boolean isFiltered) throws IOException {
        SlotAssignment assignment = new SlotAssignment(log, storage, scratchMemory);
        if (assignment.assign() != Address.NONE) {
            throw CorruptionErrors.of("it has a key twice");
        }
        return writeImage(assignment, isFiltered);
    }

    private Layer writeImage(SlotAssignment assignment, boolean isFiltered) throws IOException {
        ImageLayout imageLayout = assignment.chooseLayout();
        LayerMemory memory = storage.newMemory();
        try (SegmentWriter writer = new SegmentWriter(memory, storage, imageLayout.size())) {
            KeyFilter filter = isFiltered ? new KeyFilter(imageLayout.count(), memory) : null;
            new ImageWriter(assignment, imageLayout, (block, length) -> {
                        storage.checkNotCancelled();
                        writer.append(block, length);
                    })
                    .write(filter);
            return new Layer(imageLayout, writer.finish(), filter, memory);
        } catch (IOException | RuntimeException | Error e) {
            memory.free();
            throw e;
        }
    }
}
