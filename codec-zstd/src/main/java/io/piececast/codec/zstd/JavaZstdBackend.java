package io.piececast.codec.zstd;

import io.piececast.codec.zstd.frame.FrameDecoder;
import io.piececast.codec.zstd.frame.FrameEncoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The backend of a JVM that may not or cannot load native code. It reads every level, and writes one. */
final class JavaZstdBackend implements ZstdBackend {
    private static final int BLOCK_HASH_LOG = 14;

    private @Nullable FrameEncoder blockEncoder;
    private @Nullable FrameEncoder planeEncoder;
    private @Nullable FrameDecoder decoder;

    @Override
    public int compress(ByteBuffer source, ByteBuffer target) {
        if (blockEncoder == null) {
            blockEncoder = new FrameEncoder(BLOCK_HASH_LOG);
        }
        return blockEncoder.encode(source, target);
    }

    @Override
    public int compressPlane(ByteBuffer source, ByteBuffer target) {
        if (planeEncoder == null) {
            planeEncoder = new FrameEncoder(PLANE_HASH_LOG);
        }
        return planeEncoder.encode(source, target);
    }

    @Override
    public int decompress(ByteBuffer source, ByteBuffer target) throws IOException {
        if (decoder == null) {
            decoder = new FrameDecoder();
        }
        try {
            return decoder.decode(source, target);
        } catch (IOException e) {
            throw ZstdBackend.createMalformedError(target, e.getMessage());
        }
    }
}
