package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.FrameFormat.checkRange;
import static io.piececast.codec.zstd.frame.LittleEndian.getLong;
import static io.piececast.codec.zstd.frame.LittleEndian.putLong;

import java.io.IOException;
import java.util.Arrays;

/**
 * The content of one frame, as far as it is decoded. All of it is the window, so a frame's window size sets no limit.
 * Copies may write past the content, but never past the limit. Not thread-safe.
 */
final class FrameOutput {
    private static final int SHORT_COPY_BYTES = LiteralsDecoder.PADDING;

    private final byte[] target;
    private final int start;
    private final int limit;
    private final byte[] literals;
    private int position;
    private int literalIndex;
    private int literalCount;

    FrameOutput(byte[] target, int offset, int capacity, byte[] literals) {
        this.target = target;
        this.start = offset;
        this.limit = offset + capacity;
        this.literals = literals;
        this.position = offset;
    }

    int length() {
        return position - start;
    }

    void appendBytes(byte[] source, int offset, int length) throws IOException {
        checkRange("blockContentLength", length, 0, limit - position);
        System.arraycopy(source, offset, target, position, length);
        position += length;
    }

    void appendRun(byte value, int length) throws IOException {
        checkRange("blockContentLength", length, 0, limit - position);
        Arrays.fill(target, position, position + length, value);
        position += length;
    }

    void startBlock(int blockLiteralCount) {
        literalIndex = 0;
        literalCount = blockLiteralCount;
    }

    /** Appends the literals that no sequence took. */
    void finishBlock() throws IOException {
        appendBytes(literals, literalIndex, literalCount - literalIndex);
    }

    void executeSequence(int literalLength, int offset, int matchLength) throws IOException {
        int slack = limit - position - literalLength - matchLength;
        int matchStart = position + literalLength;
        if ((slack | (literalCount - literalIndex - literalLength) | (offset - 1) | (matchStart - start - offset))
                < 0) {
            throw describeInvalidSequence(literalLength, offset, matchLength);
        }
        if (literalLength <= SHORT_COPY_BYTES && slack >= SHORT_COPY_BYTES) {
            copyTwoWords(literals, literalIndex, position);
        } else {
            System.arraycopy(literals, literalIndex, target, position, literalLength);
        }
        if (matchLength <= SHORT_COPY_BYTES && offset >= Long.BYTES && slack >= SHORT_COPY_BYTES) {
            copyTwoWords(target, matchStart - offset, matchStart);
        } else {
            copyMatch(matchStart - offset, matchStart, matchStart + matchLength);
        }
        literalIndex += literalLength;
        position = matchStart + matchLength;
    }

    private void copyTwoWords(byte[] source, int from, int to) {
        putLong(target, to, getLong(source, from));
        putLong(target, to + Long.BYTES, getLong(source, from + Long.BYTES));
    }

    /** A match that overlaps its source repeats it, and each copy doubles what the next may take. */
    private void copyMatch(int from, int to, int end) {
        for (int next = to; next < end; ) {
            int length = Math.min(next - from, end - next);
            System.arraycopy(target, from, target, next, length);
            next += length;
        }
    }

    private IOException describeInvalidSequence(int literalLength, int offset, int matchLength) {
        return new IOException("the sequence (literalLength " + literalLength + ", offset " + offset + ", matchLength "
                + matchLength + ") does not fit at byte " + length() + " with " + (literalCount - literalIndex)
                + " literals left");
    }
}
