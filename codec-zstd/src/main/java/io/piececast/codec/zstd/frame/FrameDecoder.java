package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.FrameFormat.BLOCK_HEADER_BYTES;
import static io.piececast.codec.zstd.frame.FrameFormat.MAGIC;
import static io.piececast.codec.zstd.frame.FrameFormat.MAX_BLOCK_BYTES;
import static io.piececast.codec.zstd.frame.FrameFormat.SINGLE_SEGMENT_FLAG;
import static io.piececast.codec.zstd.frame.FrameFormat.TYPE_COMPRESSED;
import static io.piececast.codec.zstd.frame.FrameFormat.TYPE_RAW;
import static io.piececast.codec.zstd.frame.FrameFormat.TYPE_RLE;
import static io.piececast.codec.zstd.frame.FrameFormat.checkRange;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Decodes a Zstandard frame of any level and window size, without a dictionary. A frame's checksum is skipped, since
 * every piece is authenticated. An instance holds about 260 KiB, and is not thread-safe.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each use adds arrayOffset().
public final class FrameDecoder {
    private static final int CHECKSUM_FLAG = 0x04;
    private static final int RESERVED_AND_DICTIONARY_FLAGS = 0x0B;
    private static final int CHECKSUM_BYTES = 4;
    private static final long UNKNOWN_SIZE = -1;

    private final BlockInput block = new BlockInput();
    private final LiteralsDecoder literals = new LiteralsDecoder();
    private final SequenceDecoder sequences = new SequenceDecoder();

    /**
     * Decodes the remaining bytes of {@code source} to the position of {@code target}, and returns the content's length.
     * Both buffers are <b>borrowed</b>, have accessible arrays, and keep their positions.
     *
     * @throws IOException if {@code source} is not exactly one frame, or its content does not fit {@code target}
     */
    public int decode(ByteBuffer source, ByteBuffer target) throws IOException {
        ByteBuffer input = source.slice();
        int magic = (int) readUnsigned(input, Integer.BYTES);
        if (magic != MAGIC) {
            throw new IOException("expected magic 0xfd2fb528, got 0x" + Integer.toHexString(magic));
        }
        int descriptor = (int) readUnsigned(input, 1);
        checkRange("reservedAndDictionaryFlags", descriptor & RESERVED_AND_DICTIONARY_FLAGS, 0, 0);
        long contentSize = readContentSize(input, descriptor);

        FrameOutput output = new FrameOutput(
                target.array(), target.arrayOffset() + target.position(), target.remaining(), literals.array());
        literals.startFrame();
        sequences.startFrame();
        int header;
        do {
            header = (int) readUnsigned(input, BLOCK_HEADER_BYTES);
            decodeBlock(input, header >> 1 & 3, header >> 3, output);
        } while ((header & 1) == 0);

        int trailerBytes = (descriptor & CHECKSUM_FLAG) == 0 ? 0 : CHECKSUM_BYTES;
        checkRange("trailerLength", input.remaining(), trailerBytes, trailerBytes);
        if (contentSize != UNKNOWN_SIZE) {
            checkRange("contentLength", output.length(), contentSize, contentSize);
        }
        return output.length();
    }

    private void decodeBlock(ByteBuffer input, int type, int size, FrameOutput output) throws IOException {
        checkRange("blockSize", size, 0, MAX_BLOCK_BYTES);
        switch (type) {
            case TYPE_RAW -> output.appendBytes(input.array(), skip(input, size), size);
            case TYPE_RLE -> output.appendRun((byte) readUnsigned(input, 1), size);
            case TYPE_COMPRESSED -> {
                block.load(input.array(), skip(input, size), size);
                output.startBlock(literals.decodeSection(block));
                sequences.decodeSection(block, output);
                output.finishBlock();
            }
            default -> throw new IOException("blockType " + type + " is reserved");
        }
    }

    private static long readContentSize(ByteBuffer input, int descriptor) throws IOException {
        boolean isSingleSegment = (descriptor & SINGLE_SEGMENT_FLAG) != 0;
        if (!isSingleSegment) {
            // The window descriptor.
            skip(input, 1);
        }
        int sizeFlag = descriptor >> 6;
        if (sizeFlag == 0 && !isSingleSegment) {
            return UNKNOWN_SIZE;
        }
        return readUnsigned(input, 1 << sizeFlag) + (sizeFlag == 1 ? 256 : 0);
    }

    private static long readUnsigned(ByteBuffer input, int byteCount) throws IOException {
        return LittleEndian.getUnsigned(input.array(), skip(input, byteCount), byteCount);
    }

    /** Returns the array index of the first skipped byte. */
    private static int skip(ByteBuffer input, int byteCount) throws IOException {
        checkRange("fieldLength", byteCount, 0, input.remaining());
        int index = input.arrayOffset() + input.position();
        input.position(input.position() + byteCount);
        return index;
    }
}
