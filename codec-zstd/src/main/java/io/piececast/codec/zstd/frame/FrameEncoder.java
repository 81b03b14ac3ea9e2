package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.FrameFormat.BLOCK_HEADER_BYTES;
import static io.piececast.codec.zstd.frame.FrameFormat.MAGIC;
import static io.piececast.codec.zstd.frame.FrameFormat.MAX_BLOCK_BYTES;
import static io.piececast.codec.zstd.frame.FrameFormat.SINGLE_SEGMENT_FLAG;
import static io.piececast.codec.zstd.frame.FrameFormat.TYPE_COMPRESSED;
import static io.piececast.codec.zstd.frame.FrameFormat.TYPE_RAW;

import java.nio.ByteBuffer;

/** Writes Zstandard frames of about the size that the reference library's level 1 gives. Not thread-safe. */
@SuppressWarnings("ByteBufferBackingArray") // Each use adds arrayOffset().
public final class FrameEncoder {
    private static final int FOUR_BYTE_SIZE_FLAG = 2 << 6;

    private final MatchFinder matches;
    private final SequenceBuffer sequences = new SequenceBuffer();
    private final BlockOutput block = new BlockOutput();

    /** Creates an encoder that remembers {@code 1 << hashLog} positions at which a match may start. */
    public FrameEncoder(int hashLog) {
        matches = new MatchFinder(hashLog);
    }

    /**
     * Writes the remaining bytes of {@code source} as one frame at the position of {@code target}, and returns the
     * frame's length. Both buffers are <b>borrowed</b>, have accessible arrays, and keep their positions.
     *
     * @throws java.nio.BufferOverflowException if the frame does not fit. It exceeds its content by at most 12 bytes,
     *     plus 3 for each 128 KiB.
     */
    public int encode(ByteBuffer source, ByteBuffer target) {
        ByteBuffer output = target.slice();
        putUnsigned(output, MAGIC, Integer.BYTES);
        putUnsigned(output, FOUR_BYTE_SIZE_FLAG | SINGLE_SEGMENT_FLAG, 1);
        putUnsigned(output, source.remaining(), Integer.BYTES);
        int start = source.arrayOffset() + source.position();
        int end = start + source.remaining();
        matches.startFrame(start);
        do {
            int length = Math.min(MAX_BLOCK_BYTES, end - start);
            writeBlock(source.array(), start, length, start + length == end, output);
            start += length;
        } while (start < end);
        return output.position();
    }

    private void writeBlock(byte[] source, int start, int length, boolean isLast, ByteBuffer output) {
        matches.findSequences(source, start, start + length, sequences);
        block.reset(length);
        LiteralsEncoder.writeSection(sequences.literals, sequences.literalCount, block);
        SequenceEncoder.writeSection(sequences, block);
        int lastFlag = isLast ? 1 : 0;
        if (block.position() < length) {
            putUnsigned(output, block.position() << 3 | TYPE_COMPRESSED << 1 | lastFlag, BLOCK_HEADER_BYTES);
            output.put(block.array(), 0, block.position());
        } else {
            putUnsigned(output, length << 3 | TYPE_RAW << 1 | lastFlag, BLOCK_HEADER_BYTES);
            output.put(source, start, length);
        }
    }

    private static void putUnsigned(ByteBuffer output, int value, int byteCount) {
        for (int i = 0; i < byteCount; i++) {
            output.put((byte) (value >>> (Byte.SIZE * i)));
        }
    }
}
