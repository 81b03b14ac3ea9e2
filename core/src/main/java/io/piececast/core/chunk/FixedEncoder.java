package io.piececast.core.chunk;

import io.piececast.spi.support.ByteArrayPool;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;

/** Stores a value in pieces of one size. */
public final class FixedEncoder implements PieceEncoder {
    private final EncoderContext context;
    private final int pieceSize;
    private final EvictingStorage.Group group;
    private final PieceCipher cipher;
    private final PieceCompressor compressor;
    private final ByteArrayPool buffers;
    private final AtomicLong wireSize = new AtomicLong();

    public FixedEncoder(EncoderContext context, int pieceSize) {
        this.context = context;
        this.pieceSize = pieceSize;
        this.group = context.storage().createGroup(context.secret());
        this.cipher = new PieceCipher(context.secret());
        this.compressor = new PieceCompressor(context.codec());
        this.buffers = PieceSet.createPool(pieceSize);
    }

    @Override
    public int[] split(int index, byte[] buffer, int length, boolean isEnd) {
        if (index == 0 && !isEnd) {
            context.shareWithHost(group, PieceCipher.encryptedLength(pieceSize));
        }
        return new int[] {0, length};
    }

    @Override
    public void store(int index, byte[] plain, int[] offsets) {
        int length = offsets[1];
        int bufferLength = Math.max(context.codec().maxCompressedLength(length), PieceCipher.encryptedLength(length));
        byte[] compressed = buffers.acquire(bufferLength);
        byte[] target = buffers.acquire(bufferLength);
        PlaintextPiece content = compressor.compress(index, plain, length, compressed);
        ByteBuffer encrypted =
                cipher.encrypt(index, content.compressed() ? PieceCipher.COMPRESSED : 0, content.asBuffer(), target);
        wireSize.addAndGet(encrypted.remaining());
        group.put(index, encrypted);
        buffers.release(target);
        buffers.release(compressed);
    }

    @Override
    public ChunkSource finish(long size) {
        return new FixedSource(group, cipher, context.codec(), new PieceLayout(pieceSize, size, wireSize.get()));
    }

    @Override
    public void abort() {
        group.remove();
    }
}
