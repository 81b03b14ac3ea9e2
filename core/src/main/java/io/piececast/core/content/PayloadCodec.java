package io.piececast.core.content;

import io.piececast.core.chunk.ContentPin;
import io.piececast.core.chunk.PieceCipher;
import io.piececast.core.chunk.PieceCompressor;
import io.piececast.core.chunk.PieceSet;
import io.piececast.core.chunk.PlaintextPiece;
import io.piececast.spi.BlockLease;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.support.ByteArrayPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a {@link Payload} before encryption. Thread-safe.
 *
 * <p>They are the present chunks, compressed together, and a trailer: each chunk's length (32 bits), each omitted
 * chunk's hash, the masks of present and of duplicate chunks (64 bits each) and the number of chunks (8 bits). With the
 * trailer last, a whole uncompressed piece is decrypted straight to where the reader needs it.
 */
final class PayloadCodec {
    private static final int FOOTER_LENGTH = 2 * Long.BYTES + 1;

    private final CompressionCodec codec;
    private final PieceCompressor compressor;
    private final int maxPieceLength;
    private final int bufferLength;
    private final ByteArrayPool buffers;

    PayloadCodec(CompressionCodec codec, int maxPieceLength) {
        this.codec = codec;
        this.compressor = new PieceCompressor(codec);
        this.maxPieceLength = maxPieceLength;
        this.bufferLength = PieceCipher.encryptedLength(
                Math.max(maxPieceLength, codec.maxCompressedLength(maxPieceLength)) + ContentPin.MAX_TRAILER_LENGTH);
        this.buffers = PieceSet.createPool(bufferLength);
    }

    PayloadCodec withMaxPieceLength(int length) {
        return length == maxPieceLength ? this : new PayloadCodec(codec, length);
    }

    ByteArrayPool buffers() {
        return buffers;
    }

    byte[] acquireBuffer() {
        return buffers.acquire(bufferLength);
    }

    boolean hasSameCompression(PayloadCodec other) {
        return codec == other.codec;
    }

    /** Returns the {@code present} chunks of the borrowed {@code piece}, in a pooled buffer. */
    PlaintextPiece encode(int index, byte[] piece, Outline outline, long present, long duplicates) {
        byte[] packed = present == outline.fullMask() ? piece : pack(piece, outline, present);
        byte[] target = acquireBuffer();
        int length = outline.sumLengths(present);
        PlaintextPiece content =
                length == 0 ? new PlaintextPiece(packed, 0, false) : compressor.compress(index, packed, length, target);
        ByteBuffer out = ByteBuffer.wrap(target);
        if (content.compressed()) {
            out.position(content.length());
        } else {
            out.put(content.asBuffer());
        }
        if (present != outline.fullMask()) {
            buffers.release(packed);
        }
        for (int chunk = 0; chunk < outline.chunkCount(); chunk++) {
            out.putInt(outline.length(chunk));
        }
        for (int chunk = 0; chunk < outline.chunkCount(); chunk++) {
            if (!Outline.contains(present, chunk)) {
                outline.writeHash(chunk, out);
            }
        }
        out.putLong(present).putLong(duplicates).put((byte) outline.chunkCount());
        return new PlaintextPiece(target, out.position(), content.compressed());
    }

    /** Returns the encrypted form of {@code encoded}, whose buffer it releases. */
    BlockLease encrypt(PieceCipher cipher, int index, int flags, PlaintextPiece encoded) {
        // Not from the pool if it is small, since many outlines can wait on a connection.
        int length = PieceCipher.encryptedLength(encoded.length());
        boolean isPooled = length > bufferLength / 16;
        byte[] target = isPooled ? acquireBuffer() : new byte[length];
        int allFlags = flags | (encoded.compressed() ? PieceCipher.COMPRESSED : 0);
        ByteBuffer encrypted = cipher.encrypt(index, allFlags, encoded.asBuffer(), target);
        buffers.release(encoded.bytes());
        return BlockLease.of(encrypted, () -> {
            if (isPooled) {
                buffers.release(target);
            }
        });
    }

    /** Returns the encoded payload in a pooled buffer, or null if the piece is corrupt. */
    @Nullable
    PlaintextPiece decrypt(PieceCipher cipher, int index, ByteBuffer encrypted) {
        byte[] target = acquireBuffer();
        ByteBuffer content = ByteBuffer.wrap(target, 0, bufferLength - PieceCipher.encryptedLength(0));
        int length = cipher.decrypt(index, encrypted, content, buffers);
        boolean compressed = (PieceCipher.getFlags(encrypted) & PieceCipher.COMPRESSED) != 0;
        return length < 0 ? null : new PlaintextPiece(target, length, compressed);
    }

    /** Takes over the buffer of {@code encoded}. Returns null if that is malformed, as any holder of the token can make it. */
    @Nullable
    Payload decode(PlaintextPiece encoded) {
        ByteBuffer in = encoded.asBuffer();
        int footerOffset = encoded.length() - FOOTER_LENGTH;
        int count = footerOffset < 0 ? 0 : in.get(encoded.length() - 1);
        if (count < 1 || count > ContentPin.MAX_CHUNKS_PER_PIECE) {
            return null;
        }
        long present = in.getLong(footerOffset) & Outline.createFullMask(count);
        long duplicates = in.getLong(footerOffset + Long.BYTES) & Outline.createFullMask(count);
        byte[] omittedHashes = new byte[(count - Long.bitCount(present)) * ContentPin.HASH_LENGTH];
        int contentLength = footerOffset - omittedHashes.length - count * Integer.BYTES;
        if (contentLength < 0) {
            return null;
        }
        in.position(contentLength);
        int[] offsets = new int[count + 1];
        int packedLength = 0;
        for (int chunk = 0; chunk < count; chunk++) {
            int length = in.getInt();
            if (length < 0 || length > maxPieceLength - offsets[chunk]) {
                return null;
            }
            offsets[chunk + 1] = offsets[chunk] + length;
            packedLength += Outline.contains(present, chunk) ? length : 0;
        }
        in.get(omittedHashes);
        byte[] bytes =
                encoded.compressed() ? decompress(encoded.bytes(), contentLength, packedLength) : encoded.bytes();
        if (bytes == null || (!encoded.compressed() && contentLength != packedLength)) {
            return null;
        }
        unpack(bytes, packedLength, offsets, present);
        return new Payload(bytes, offsets, present, duplicates, omittedHashes);
    }

    private byte @Nullable [] decompress(byte[] compressed, int compressedLength, int length) {
        byte[] target = acquireBuffer();
        try {
            int actualLength = codec.decompress(
                    ByteBuffer.wrap(compressed, 0, compressedLength), ByteBuffer.wrap(target, 0, length));
            buffers.release(compressed);
            return actualLength == length && compressedLength < length ? target : null;
        } catch (IOException _) {
            return null;
        }
    }

    private byte[] pack(byte[] piece, Outline outline, long present) {
        ByteBuffer packed = ByteBuffer.wrap(acquireBuffer());
        for (int chunk = 0; chunk < outline.chunkCount(); chunk++) {
            if (Outline.contains(present, chunk)) {
                packed.put(piece, outline.offset(chunk), outline.length(chunk));
            }
        }
        return packed.array();
    }

    /** Moves the last chunk first, so that none is overwritten before it has moved. */
    private static void unpack(byte[] bytes, int packedLength, int[] offsets, long present) {
        int end = packedLength;
        for (int chunk = offsets.length - 2; chunk >= 0 && end < offsets[chunk + 1]; chunk--) {
            if (Outline.contains(present, chunk)) {
                int length = offsets[chunk + 1] - offsets[chunk];
                end -= length;
                System.arraycopy(bytes, end, bytes, offsets[chunk], length);
            }
        }
    }
}
