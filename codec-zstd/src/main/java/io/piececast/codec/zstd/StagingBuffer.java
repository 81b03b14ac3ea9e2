package io.piececast.codec.zstd;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Off-heap memory through which heap buffers reach native code. For one thread at a time; the owner closes it. */
final class StagingBuffer implements AutoCloseable {
    /** Holds the input and the output of a 1 MiB piece. A larger piece gets memory for the one call. */
    private static final int MAX_RETAINED_BYTES = BlockCompressor.getMaxCompressedLength(2 << 20);

    private @Nullable Arena arena;
    private ByteBuffer retained = ByteBuffer.allocate(0);

    /** Applies {@code function} to a copy of {@code source}, and copies up to {@code capacity} bytes to {@code target}. */
    @SuppressWarnings("MustBeClosedChecker") // close() closes the arena.
    int transform(ByteBuffer source, ByteBuffer target, int capacity, ZstdLibrary.FrameFunction function) {
        int size = Math.addExact(source.remaining(), capacity);
        if (size > MAX_RETAINED_BYTES) {
            try (Arena temporary = Arena.ofConfined()) {
                return transformIn(temporary.allocate(size).asByteBuffer(), source, target, capacity, function);
            }
        }
        if (arena == null || size > retained.capacity()) {
            // Closing a shared arena is a handshake with every thread, so the buffer at least doubles.
            close();
            arena = Arena.ofShared();
            retained =
                    arena.allocate(Math.clamp(2L * size, 1, MAX_RETAINED_BYTES)).asByteBuffer();
        }
        return transformIn(retained, source, target, capacity, function);
    }

    @Override
    public void close() {
        if (arena != null) {
            arena.close();
            arena = null;
        }
    }

    private static int transformIn(
            ByteBuffer memory, ByteBuffer source, ByteBuffer target, int capacity, ZstdLibrary.FrameFunction function) {
        int length = source.remaining();
        memory.put(0, source, source.position(), length);
        int written = function.apply(memory, length, capacity, memory, 0, length);
        target.put(target.position(), memory, length, written);
        return written;
    }
}
