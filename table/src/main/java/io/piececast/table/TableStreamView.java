package io.piececast.table;

import io.piececast.spi.StreamView;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/** A table's stream, read from its directory: the header, the image and the image's CRC32C. Thread-safe. */
final class TableStreamView implements StreamView {
    private final File image;
    private volatile byte[] header = {};
    private volatile long imageSize = -1;
    private volatile long length;

    /** The view is empty until {@link #setHeader}. */
    TableStreamView(Path directory) {
        this.image = directory.resolve(SegmentWriter.FILE_NAME).toFile();
    }

    void setHeader(TableHeader tableHeader) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        tableHeader.write(bytes);
        header = bytes.toByteArray();
        imageSize = tableHeader.image().size();
        var _ = length();
    }

    /** Asks the file system only while the image grows. */
    @Override
    public synchronized long length() {
        if (imageSize >= 0 && length <= header.length + imageSize) {
            long writtenSize = image.length();
            length = Math.max(length, header.length + writtenSize + (writtenSize == imageSize ? Integer.BYTES : 0));
        }
        return length;
    }

    @Override
    public void read(long offset, ByteBuffer target) throws IOException {
        long end = offset + target.remaining();
        long imageEnd = header.length + imageSize;
        if (offset < header.length) {
            target.put(header, (int) offset, (int) (Math.min(end, header.length) - offset));
        }
        long imageStart = Math.max(offset, header.length);
        int count = (int) (Math.min(end, imageEnd) - imageStart);
        if (count > 0) {
            try (RandomAccessFile file = new RandomAccessFile(image, "r")) {
                file.seek(imageStart - header.length);
                file.readFully(target.array(), target.arrayOffset() + target.position(), count);
            }
            target.position(target.position() + count);
        }
        if (target.hasRemaining()) {
            byte[] trailer =
                    ByteBuffer.allocate(Integer.BYTES).putInt(computeChecksum()).array();
            target.put(trailer, (int) Math.max(0, offset - imageEnd), target.remaining());
        }
    }

    private int computeChecksum() throws IOException {
        CRC32C checksum = new CRC32C();
        try (InputStream in = imageSize == 0 ? InputStream.nullInputStream() : new FileInputStream(image)) {
            in.transferTo(new CheckedOutputStream(OutputStream.nullOutputStream(), checksum));
        }
        return (int) checksum.getValue();
    }
}
