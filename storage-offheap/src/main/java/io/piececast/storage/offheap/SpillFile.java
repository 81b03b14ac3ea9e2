package io.piececast.storage.offheap;

import io.piececast.spi.BlockLease;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One group's private blocks on disk. Thread-safe; reads take no lock. The file is opened for each operation, so an idle group
 * holds no descriptor.
 */
final class SpillFile {
    private static final System.Logger LOG = System.getLogger("io.piececast");

    private final DiskAllocator disk;

    /** The offsets of discarded blocks. A block that is fetched again has the same length, so it reuses its extent. */
    private final Map<Integer, Deque<Long>> freeOffsetsByLength = new HashMap<>();

    private volatile @Nullable Path path;
    private long size;

    SpillFile(DiskAllocator disk) {
        this.disk = disk;
    }

    /** If this throws, the file's size and its other blocks are unchanged. */
    synchronized StoredBlock write(ByteBuffer data) throws IOException {
        int length = data.remaining();
        Deque<Long> freeOffsets = freeOffsetsByLength.get(length);
        if (freeOffsets != null && !freeOffsets.isEmpty()) {
            writeAt(freeOffsets.getFirst(), data);
            return new SpilledBlock(freeOffsets.removeFirst(), data);
        }
        if (!disk.quota().tryReserve(length)) {
            throw new DiskAllocator.QuotaExceededException();
        }
        try {
            writeAt(size, data);
        } catch (IOException e) {
            disk.quota().release(length);
            if (size == 0) {
                delete();
            }
            throw e;
        }
        size += length;
        return new SpilledBlock(size - length, data);
    }

    synchronized void delete() {
        if (path != null) {
            disk.scratch().delete(path);
            path = null;
        }
        disk.quota().release(size);
        size = 0;
        freeOffsetsByLength.clear();
    }

    private void writeAt(long offset, ByteBuffer data) throws IOException {
        if (path == null || Files.notExists(path)) {
            Path missingPath = path;
            path = disk.scratch().createFile();
            if (missingPath != null) {
                disk.scratch().delete(missingPath);
            }
        }
        try (PositionalFile file = PositionalFile.openExisting(path)) {
            try {
                file.write(data, offset);
            } catch (IOException e) {
                file.truncate(size);
                throw e;
            }
        }
    }

    private final class SpilledBlock implements StoredBlock {
        private final long offset;
        private final int length;
        private final int checksum;
        private volatile boolean discarded;

        SpilledBlock(long offset, ByteBuffer data) {
            this.offset = offset;
            this.length = data.remaining();
            this.checksum = PositionalFile.computeChecksum(data);
        }

        @Override
        public Optional<BlockLease> lease() {
            Path source = path;
            if (discarded || source == null) {
                return Optional.empty();
            }
            byte[] array = disk.arrays().acquireAtLeast(length);
            ByteBuffer bytes = ByteBuffer.wrap(array, 0, length);
            try (PositionalFile file = PositionalFile.openExisting(source)) {
                if (file.read(bytes, offset) && PositionalFile.computeChecksum(bytes) == checksum) {
                    return Optional.of(BlockLease.of(bytes, () -> disk.arrays().release(array)));
                }
                LOG.log(System.Logger.Level.DEBUG, "The block at offset " + offset + " of " + source + " is corrupt");
                discard();
            } catch (IOException e) {
                LOG.log(System.Logger.Level.DEBUG, "Cannot read offset " + offset + " of " + source, e);
                // Any other failure, such as a lack of descriptors, may be transient.
                if (Files.notExists(source)) {
                    discard();
                }
            }
            return Optional.empty();
        }

        @Override
        public void discard() {
            synchronized (SpillFile.this) {
                if (!discarded) {
                    discarded = true;
                    freeOffsetsByLength
                            .computeIfAbsent(length, _ -> new ArrayDeque<>())
                            .add(offset);
                }
            }
        }
    }
}
