package io.piececast.files;

import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Path;

/**
 * The size of a file, and the ranges of it that are not holes. The file's <i>content</i> is those ranges back to back.
 * It is encoded as the size (64 bits), the number of ranges (32 bits; -1 for a file without holes) and their bounds.
 * Immutable.
 */
final class FileExtents {
    /** Bounds a file and a whole archive, so that no sum of two offsets overflows. */
    static final long MAX_BYTES = 1L << 60;

    static final FileExtents EMPTY = createDense(0);

    /** The holes of a smaller file are not worth 3 system calls. */
    private static final long MIN_SPARSE_BYTES = 64 << 10;

    private static final int DENSE = -1;

    private final long size;

    /** For each range, its offset in the file and then the offset of its end in the content. */
    private final LongBuffer bounds;

    private FileExtents(long size, LongBuffer bounds) {
        this.size = size;
        this.bounds = bounds;
    }

    static FileExtents createDense(long size) {
        return create(size, size == 0 ? new long[0] : new long[] {0, size});
    }

    /** @param ranges the start and the end of each range in the file, ascending */
    static FileExtents create(long size, long[] ranges) {
        long[] bounds = ranges.clone();
        for (int i = 0; i < bounds.length; i += 2) {
            bounds[i + 1] = (i == 0 ? 0 : bounds[i - 1]) + ranges[i + 1] - ranges[i];
        }
        return new FileExtents(size, LongBuffer.wrap(bounds));
    }

    /** Returns the extents of a regular file without reading it. They have no holes where the system reports none. */
    static FileExtents find(Path file, long size) {
        long[] ranges = size >= MIN_SPARSE_BYTES && file.getFileSystem() == FileSystems.getDefault()
                ? LinuxFileCalls.findDataRanges(file, size)
                : null;
        return ranges == null ? createDense(size) : create(size, ranges);
    }

    /** Takes constant time, since the result shares the bytes of {@code in}. {@link #validate} checks the ranges. */
    static FileExtents read(ByteBuffer in) throws IOException {
        long size = in.getLong();
        int count = in.getInt();
        if (size < 0 || size > MAX_BYTES) {
            throw ArchiveEntry.malformed("file size " + size + " is outside [0, " + MAX_BYTES + "]");
        }
        if (count == DENSE) {
            return createDense(size);
        }
        int maxCount = in.remaining() / (2 * Long.BYTES);
        if (count < 0 || count > maxCount) {
            throw ArchiveEntry.malformed("extent count " + count + " is outside [0, " + maxCount + "]");
        }
        LongBuffer bounds = in.asLongBuffer().limit(2 * count);
        in.position(in.position() + 2 * count * Long.BYTES);
        return new FileExtents(size, bounds);
    }

    void validate() throws IOException {
        long previousEnd = 0;
        for (int i = 0; i < getCount(); i++) {
            if (getStart(i) < previousEnd
                    || getStart(i) > size
                    || getContentEnd(i) <= getContentEnd(i - 1)
                    || getLength(i) > size - getStart(i)) {
                throw ArchiveEntry.malformed(
                        "extent " + i + " is empty or outside [" + previousEnd + ", " + size + ")");
            }
            previousEnd = getEnd(i);
        }
    }

    void write(DataOutput out) throws IOException {
        out.writeLong(size);
        out.writeInt(hasHoles() ? getCount() : DENSE);
        for (int i = 0; hasHoles() && i < bounds.limit(); i++) {
            out.writeLong(bounds.get(i));
        }
    }

    long getSize() {
        return size;
    }

    long getContentLength() {
        return getContentEnd(getCount() - 1);
    }

    boolean hasHoles() {
        return getContentLength() < size;
    }

    boolean endsInHole() {
        return size > (getCount() == 0 ? 0 : getEnd(getCount() - 1));
    }

    long toFileOffset(long contentOffset) {
        int range = findRange(contentOffset);
        return getStart(range) + contentOffset - getContentEnd(range - 1);
    }

    /** Returns how many bytes from {@code contentOffset} are adjacent in the file, but at most {@code maxCount}. */
    int countContiguousBytes(long contentOffset, long maxCount) {
        return Math.toIntExact(Math.min(maxCount, getContentEnd(findRange(contentOffset)) - contentOffset));
    }

    /** Returns how many bytes of the content are in the first {@code fileLength} bytes of the file. */
    long countContentBefore(long fileLength) {
        long count = 0;
        for (int i = 0; i < getCount() && getStart(i) < fileLength; i++) {
            count += Math.min(getLength(i), fileLength - getStart(i));
        }
        return count;
    }

    /** Returns whether {@code other} has no data in any hole of this file. */
    boolean contains(FileExtents other) {
        int range = 0;
        for (int i = 0; i < other.getCount(); i++) {
            while (range < getCount() && getEnd(range) < other.getEnd(i)) {
                range++;
            }
            if (range == getCount() || getStart(range) > other.getStart(i)) {
                return false;
            }
        }
        return true;
    }

    private int findRange(long contentOffset) {
        int low = 0;
        for (int high = getCount() - 1; low < high; ) {
            int middle = (low + high) >>> 1;
            if (getContentEnd(middle) > contentOffset) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private int getCount() {
        return bounds.limit() / 2;
    }

    private long getStart(int range) {
        return bounds.get(2 * range);
    }

    private long getEnd(int range) {
        return getStart(range) + getLength(range);
    }

    private long getLength(int range) {
        return getContentEnd(range) - getContentEnd(range - 1);
    }

    private long getContentEnd(int range) {
        return range < 0 ? 0 : bounds.get(2 * range + 1);
    }
}
