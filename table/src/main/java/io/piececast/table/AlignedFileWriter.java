package io.piececast.table;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import org.jspecify.annotations.Nullable;

/**
 * Writes a new file in aligned blocks of 2 MiB. Linux can then cache and map it in huge pages, which speeds up random
 * lookups. One buffer is written while the other is filled, so a later call reports a failed write. Interrupts have no
 * effect. Not thread-safe.
 */
final class AlignedFileWriter implements AutoCloseable {
    private static final int WRITE_BYTES = 2 << 20;

    private final LayerMemory bufferMemory = LayerMemory.createOffHeap();
    private final FileChannel file;
    private ByteBuffer buffer;
    private @Nullable ByteBuffer spareBuffer;
    private @Nullable UninterruptibleIo<?> pendingWrite;
    private long size;

    /** {@code maxSize} keeps the buffer of a small file small. */
    AlignedFileWriter(StorageTarget storage, String fileName, long maxSize) throws IOException {
        this.buffer =
                bufferMemory.allocateNative(Math.min(WRITE_BYTES, maxSize)).asByteBuffer();
        try {
            this.file = storage.create(fileName);
        } catch (IOException | RuntimeException e) {
            bufferMemory.free();
            throw e;
        }
    }

    /** Writes real zeros, so that a full disk fails here and not as a fault at a store into a sparse mapping. */
    static void writeZeros(FileChannel file, long size) throws IOException {
        UninterruptibleIo.start(() -> {
                    try (Arena arena = Arena.ofConfined()) {
                        ByteBuffer zeros =
                                arena.allocate(Math.min(WRITE_BYTES, size)).asByteBuffer();
                        for (long remaining = size; remaining > 0; remaining -= WRITE_BYTES) {
                            writeFully(file, zeros.clear().limit((int) Math.min(remaining, WRITE_BYTES)));
                        }
                        return size;
                    }
                })
                .awaitResult();
    }

    /** Appends a copy of the remaining bytes of {@code source}, whose position stays. */
    void append(ByteBuffer source) throws IOException {
        for (int offset = source.position(); offset < source.limit(); ) {
            if (!buffer.hasRemaining()) {
                startWrite();
                ByteBuffer written = buffer;
                buffer = spareBuffer != null
                        ? spareBuffer.clear()
                        : bufferMemory.allocateNative(written.capacity()).asByteBuffer();
                spareBuffer = written;
            }
            int length = Math.min(source.limit() - offset, buffer.remaining());
            buffer.put(source.slice(offset, length));
            offset += length;
            size += length;
        }
    }

    /** Completes the file, and maps all of it read-only in {@code memory}. Only {@link #close} may follow. */
    MemorySegment finish(LayerMemory memory) throws IOException {
        startWrite();
        awaitWrite();
        return memory.map(file, MapMode.READ_ONLY, size);
    }

    /** Idempotent. */
    @Override
    public void close() throws IOException {
        try {
            awaitWrite();
        } catch (IOException e) {
            // The file is being discarded: finish() reports the failures of one that is kept.
        } finally {
            bufferMemory.free();
            file.close();
        }
    }

    private void startWrite() throws IOException {
        awaitWrite();
        ByteBuffer filledBuffer = buffer.flip();
        pendingWrite = UninterruptibleIo.start(() -> {
            try {
                writeFully(file, filledBuffer);
                return filledBuffer;
            } finally {
                Reference.reachabilityFence(bufferMemory);
            }
        });
    }

    /** A failed write stays pending, so every later call fails too. */
    private void awaitWrite() throws IOException {
        if (pendingWrite != null) {
            pendingWrite.awaitResult();
        }
    }

    private static void writeFully(FileChannel file, ByteBuffer source) throws IOException {
        while (source.hasRemaining()) {
            file.write(source);
        }
    }
}
