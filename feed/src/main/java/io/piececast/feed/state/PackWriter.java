package io.piececast.feed.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.piececast.runtime.state.StateSubdirectory;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Stores one stream. It writes only the segments that neither an earlier stream nor this one holds already. */
final class PackWriter implements AutoCloseable {
    private static final int MAX_PACK_BYTES = 16 << 20;

    private final StateSubdirectory directory;
    private final BlockEnvelope envelope;
    private final Map<HashCode, Segment> storedSegments = new HashMap<>();
    private final List<Segment> segments = new ArrayList<>();
    private long sizeBytes;
    private @Nullable OutputStream pack;
    private String packName = "";
    private int packLength;

    private PackWriter(StateSubdirectory directory, BlockEnvelope envelope) {
        this.directory = directory;
        this.envelope = envelope;
    }

    /** Syncs the new files. If this throws, the caller deletes them. */
    static StoredValue.Packed write(
            StateSubdirectory directory, BlockEnvelope envelope, ValueSource source, List<Segment> earlierSegments)
            throws IOException {
        try (PackWriter writer = new PackWriter(directory, envelope)) {
            writer.reuseSegments(earlierSegments);
            SegmentSplitter splitter = new SegmentSplitter(source.expectedBytes(), writer::addSegment);
            source.writer().writeTo(splitter);
            splitter.endSegment();
            return writer.writeSegmentList(source);
        }
    }

    @Override
    public void close() throws IOException {
        if (pack != null) {
            pack.close();
            pack = null;
        }
    }

    /** Abandons a pack that is more than half obsolete, so that a version never keeps much more than twice its size. */
    private void reuseSegments(List<Segment> earlierSegments) {
        earlierSegments.forEach(segment -> storedSegments.put(segment.hash(), segment));
        Map<String, Long> liveBytesByPack = new HashMap<>();
        storedSegments
                .values()
                .forEach(segment -> liveBytesByPack.merge(segment.fileName(), (long) segment.length(), Long::sum));
        liveBytesByPack.entrySet().removeIf(live -> {
            long fileBytes = directory.getPath().resolve(live.getKey()).toFile().length();
            return fileBytes < live.getValue() || fileBytes > 2 * live.getValue();
        });
        storedSegments.values().removeIf(segment -> !liveBytesByPack.containsKey(segment.fileName()));
    }

    private void addSegment(ByteBuffer bytes) throws IOException {
        byte[] hash =
                Arrays.copyOf(Hashing.sha256().hashBytes(bytes.duplicate()).asBytes(), Segment.HASH_BYTES);
        Segment segment = storedSegments.get(HashCode.fromBytes(hash));
        if (segment == null) {
            openPackIfNeeded();
            segment = new Segment(HashCode.fromBytes(hash), packName, packLength, bytes.remaining());
            append(envelope.wrap(hash, bytes));
            storedSegments.put(segment.hash(), segment);
        }
        segments.add(segment);
        sizeBytes += segment.length();
    }

    private StoredValue.Packed writeSegmentList(ValueSource source) throws IOException {
        openPackIfNeeded();
        Map<String, Integer> fileIndexes = new LinkedHashMap<>();
        for (Segment segment : segments) {
            if (!segment.fileName().equals(packName)) {
                fileIndexes.putIfAbsent(segment.fileName(), fileIndexes.size());
            }
        }
        fileIndexes.put(packName, fileIndexes.size());
        ByteBuffer list = ByteBuffer.allocate(segments.size() * Segment.ENCODED_BYTES);
        segments.forEach(segment -> segment.encode(list, requireNonNull(fileIndexes.get(segment.fileName()))));
        int listOffset = packLength;
        append(envelope.wrap(packName.getBytes(UTF_8), list.flip()));
        return new StoredValue.Packed(
                source.format(),
                source.serializer(),
                sizeBytes,
                List.copyOf(fileIndexes.keySet()),
                listOffset,
                segments.size());
    }

    private void openPackIfNeeded() throws IOException {
        if (pack == null || packLength >= MAX_PACK_BYTES) {
            close();
            packName = UUID.randomUUID() + ".pack";
            packLength = 0;
            pack = directory.createFile(packName);
        }
    }

    private void append(byte[] block) throws IOException {
        requireNonNull(pack).write(block);
        packLength += block.length;
    }
}
