package io.piececast.codec.zstd;

import java.nio.ByteBuffer;

/** A binding of the reference library. Thread-safe. */
interface ZstdLibrary {
    /** Lets the level decide a parameter. */
    int DEFAULT_PARAMETER = 0;

    /** Transforms one frame between direct buffers. */
    interface FrameFunction {
        /**
         * Returns how many bytes it wrote.
         *
         * @throws RuntimeException if the library reports an error
         */
        int apply(ByteBuffer target, int targetOffset, int capacity, ByteBuffer source, int sourceOffset, int length);
    }

    /** A native context, for one thread at a time. The caller runs {@code free}. */
    record Context(FrameFunction function, Runnable free) {}

    Context createCompressor(int level, int hashLog, int minMatch);

    Context createDecompressor();
}
