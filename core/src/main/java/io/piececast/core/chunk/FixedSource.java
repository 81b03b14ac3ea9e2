package io.piececast.core.chunk;

import io.piececast.spi.BlockLease;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.support.ByteArrayPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The pieces of a value that is cut at fixed offsets. They need no hash, since their tags verify them. */
public final class FixedSource implements ChunkSource {
    private final EvictingStorage.Group group;
    private final PieceCipher cipher;
    private final CompressionCodec codec;
    private final PieceLayout layout;
    private final ByteArrayPool buffers;

    public FixedSource(EvictingStorage.Group group, PieceCipher cipher, CompressionCodec codec, PieceLayout layout) {
        this.group = group;
        this.cipher = cipher;
        this.codec = codec;
        this.layout = layout;
        this.buffers = PieceSet.createPool(layout.maxEncryptedLength());
    }

    @Override
    public PieceLayout layout() {
        return layout;
    }

    @Override
    public ByteArrayPool buffers() {
        return buffers;
    }

    @Override
    public EvictingStorage.Group hostGroup() {
        return group;
    }

    @Override
    public Arrival accept(int index, long mask, ByteBuffer encrypted) {
        PlaintextPiece plaintext = decrypt(index, encrypted, null);
        if (plaintext == null) {
            return Arrival.CORRUPT;
        }
        group.put(index, encrypted);
        return new Arrival(Verdict.ACCEPTED, plaintext);
    }

    @Override
    public @Nullable PlaintextPiece load(int index, @Nullable PlaintextPiece verified, @Nullable ByteBuffer destination)
            throws IOException {
        PlaintextPiece plaintext = verified != null ? verified : readStored(index, destination);
        if (plaintext == null
                || plaintext == PlaintextPiece.IN_PLACE
                || (destination == null && !plaintext.compressed())) {
            return plaintext;
        }
        int length = layout.plainLength(index);
        ByteBuffer target = destination != null ? destination : ByteBuffer.wrap(acquireBuffer(), 0, length);
        if (plaintext.compressed()) {
            int actualLength = codec.decompress(plaintext.asBuffer(), target);
            if (actualLength != length) {
                throw new IOException(
                        "The codec restored " + actualLength + " of the " + length + " bytes of piece " + index);
            }
        } else {
            target.put(plaintext.asBuffer());
        }
        buffers.release(plaintext.bytes());
        return destination != null ? PlaintextPiece.IN_PLACE : new PlaintextPiece(target.array(), length, false);
    }

    @Override
    public Optional<BlockLease> lease(int index, long mask, boolean inMemoryOnly) {
        return group.tryGet(index, inMemoryOnly);
    }

    @Override
    public void close(Executor executor) {
        group.scheduleRemoval(executor);
    }

    private @Nullable PlaintextPiece readStored(int index, @Nullable ByteBuffer destination) {
        try (BlockLease lease = group.get(index).orElse(null)) {
            return lease == null ? null : decrypt(index, lease.bytes(), destination);
        }
    }

    private @Nullable PlaintextPiece decrypt(int index, ByteBuffer encrypted, @Nullable ByteBuffer destination) {
        int plainLength = layout.plainLength(index);
        boolean compressed = (PieceCipher.getFlags(encrypted) & PieceCipher.COMPRESSED) != 0;
        if (destination != null && !compressed) {
            return cipher.decrypt(index, encrypted, destination, buffers) == plainLength
                    ? PlaintextPiece.IN_PLACE
                    : null;
        }
        byte[] target = acquireBuffer();
        int length = cipher.decrypt(index, encrypted, ByteBuffer.wrap(target, 0, plainLength), buffers);
        return length == plainLength || (compressed && length >= 0)
                ? new PlaintextPiece(target, length, compressed)
                : null;
    }

    private byte[] acquireBuffer() {
        return buffers.acquire(layout.maxEncryptedLength());
    }
}
