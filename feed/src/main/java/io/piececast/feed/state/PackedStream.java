package io.piececast.feed.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.runtime.state.CorruptStateException;
import io.piececast.spi.RetainedStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what {@link PackWriter} stored, and verifies each segment. It keeps no file open. Thread-safe. */
final class PackedStream implements RetainedStream {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record CachedSegment(int index, byte[] bytes) {}

    private final Path directory;
    private final BlockEnvelope envelope;
    private final StoredValue.Packed value;
    private final List<Segment> segments = new ArrayList<>();
    private final long[] startOffsets;
    private volatile @Nullable CachedSegment lastRead;

    PackedStream(Path directory, BlockEnvelope envelope, StoredValue.Packed value) throws IOException {
        this.directory = directory;
        this.envelope = envelope;
        this.value = value;
        this.startOffsets = new long[value.segmentCount() + 1];
        String listFile = value.fileNames().getLast();
        ByteBuffer list = ByteBuffer.wrap(readBlock(
                listFile, value.listOffset(), value.segmentCount() * Segment.ENCODED_BYTES, listFile.getBytes(UTF_8)));
        for (int index = 0; index < value.segmentCount(); index++) {
            segments.add(Segment.decode(list, value.fileNames()));
            startOffsets[index + 1] = startOffsets[index] + segments.getLast().length();
        }
    }

    List<Segment> getSegments() {
        return segments;
    }

    @Override
    public String format() {
        return value.format();
    }

    @Override
    public String serializer() {
        return value.serializer();
    }

    @Override
    public long length() {
        return value.sizeBytes();
    }

    @Override
    public void read(long offset, ByteBuffer target) throws IOException {
        if (offset < 0 || target.remaining() > length() - offset) {
            throw new EOFException(
                    target.remaining() + " bytes at offset " + offset + " are outside [0, " + length() + ")");
        }
        int found = Arrays.binarySearch(startOffsets, offset);
        for (int index = found >= 0 ? found : -found - 2; target.hasRemaining(); index++) {
            byte[] bytes = readSegment(index);
            int start = (int) Math.max(0, offset - startOffsets[index]);
            target.put(bytes, start, Math.min(bytes.length - start, target.remaining()));
        }
    }

    @Override
    public void close() {
        lastRead = null;
    }

    private byte[] readSegment(int index) throws IOException {
        CachedSegment cached = lastRead;
        if (cached == null || cached.index() != index) {
            Segment segment = segments.get(index);
            cached = new CachedSegment(
                    index,
                    readBlock(
                            segment.fileName(),
                            segment.offset(),
                            segment.length(),
                            segment.hash().asBytes()));
            lastRead = cached;
        }
        return cached.bytes();
    }

    private byte[] readBlock(String fileName, int offset, int length, byte[] context) throws IOException {
        Path file = directory.resolve(fileName);
        byte[] wrapped = new byte[length + envelope.getOverheadBytes()];
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            in.seek(offset);
            in.readFully(wrapped);
        } catch (EOFException _) {
            throw new CorruptStateException(file, "it is truncated");
        } catch (FileNotFoundException e) {
            throw Files.notExists(file) ? new CorruptStateException(file, "it is missing") : e;
        }
        return envelope.unwrap(context, wrapped, file);
    }
}
