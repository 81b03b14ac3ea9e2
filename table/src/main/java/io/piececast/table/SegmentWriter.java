package io.piececast.table;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Appends blocks of bytes to what becomes one segment. They go to a file while the {@link StorageTarget} allows it.
 * Otherwise they go to memory: directly if the capacity is known, and else to staging buffers that {@link #finish}
 * joins. Thread-safe.
 */
final class SegmentWriter implements AutoCloseable {
    static final String FILE_NAME = "entries";
    static final long UNKNOWN_CAPACITY = 0;
    private static final int MAX_STAGING_BUFFER = 16 << 20;

    private final LayerMemory memory;
    private final StorageTarget storage;
    private final long capacity;
    private final LayerMemory stagingMemory = LayerMemory.createOffHeap();
    /** What follows the file's content, if there is a file. */
    private final List<ByteBuffer> stagingBuffers = new ArrayList<>();

    private @Nullable AlignedFileWriter file;
    private @Nullable MemorySegment preallocated;
    private long size;

    /** {@code memory} owns the result. {@code capacity} is the most that will be appended, or unknown. */
    SegmentWriter(LayerMemory memory, StorageTarget storage, long capacity) {
        this.memory = memory;
        this.storage = storage;
        this.capacity = capacity;
    }

    /** Appends a copy of the first {@code length} bytes, and returns their offset in the result. */
    synchronized long append(byte[] entries, int length) throws IOException {
        boolean onDisk = storage.shouldUseFile(Math.max(capacity, size + length));
        if (size == 0 && !onDisk && capacity != UNKNOWN_CAPACITY) {
            preallocated = memory.allocate(capacity);
        }
        if (preallocated != null) {
            MemorySegment.copy(MemorySegment.ofArray(entries), 0, preallocated, size, length);
        } else if (onDisk) {
            appendToFile(ByteBuffer.wrap(entries, 0, length));
        } else {
            appendToStaging(entries, length);
        }
        size += length;
        return size - length;
    }

    /** Appends exactly {@code length} bytes of {@code in}. */
    void appendFrom(InputStream in, long length) throws IOException {
        byte[] block = new byte[(int) Math.min(length, EntryBuffer.BLOCK_BYTES)];
        for (long remaining = length; remaining > 0; remaining -= block.length) {
            storage.checkNotCancelled();
            int blockLength = (int) Math.min(remaining, block.length);
            if (in.readNBytes(block, 0, blockLength) < blockLength) {
                throw new EOFException("The table is truncated: expected " + length + " bytes of entries");
            }
            append(block, blockLength);
        }
    }

    /** Returns all that was appended, and closes this writer. */
    synchronized MemorySegment finish() throws IOException {
        try {
            if (preallocated != null) {
                return preallocated.asSlice(0, size);
            }
            return file != null && stagingBuffers.isEmpty() ? file.finish(memory) : joinInMemory();
        } finally {
            close();
        }
    }

    /** Closes the file, and frees all but the result. Idempotent. */
    @Override
    public synchronized void close() throws IOException {
        stagingBuffers.clear();
        stagingMemory.free();
        if (file != null) {
            file.close();
        }
    }

    private void appendToFile(ByteBuffer entries) throws IOException {
        if (file == null) {
            file = new AlignedFileWriter(storage, FILE_NAME, capacity == UNKNOWN_CAPACITY ? Long.MAX_VALUE : capacity);
        }
        for (ByteBuffer staged : stagingBuffers) {
            file.append(staged.flip());
        }
        stagingBuffers.clear();
        file.append(entries);
    }

    private void appendToStaging(byte[] entries, int length) {
        if (stagingBuffers.isEmpty() || stagingBuffers.getLast().remaining() < length) {
            int bufferSize = Math.max(length, (int) Math.min(size / 4, MAX_STAGING_BUFFER));
            stagingBuffers.add(
                    storage == StorageTarget.HEAP || bufferSize <= EntryBuffer.BLOCK_BYTES
                            ? ByteBuffer.allocate(bufferSize)
                            : stagingMemory.allocateNative(bufferSize).asByteBuffer());
        }
        stagingBuffers.getLast().put(entries, 0, length);
    }

    private MemorySegment joinInMemory() throws IOException {
        List<MemorySegment> parts = new ArrayList<>();
        if (file != null) {
            // A manager that forbids plaintext on disk was opened after the file was.
            parts.add(file.finish(stagingMemory));
        }
        for (ByteBuffer staged : stagingBuffers) {
            parts.add(MemorySegment.ofBuffer(staged.flip()));
        }
        MemorySegment joined = memory.allocate(size);
        long offset = 0;
        for (MemorySegment part : parts) {
            MemorySegment.copy(part, 0, joined, offset, part.byteSize());
            offset += part.byteSize();
        }
        return joined;
    }
}
