package io.piececast.files;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Builds the {@link ArchiveIndex} of a {@link TreeWalker} traversal, with its hard links and holes. Not thread-safe. */
final class IndexBuilder implements TreeWalker.EntryVisitor {
    private final ByteArrayOutputStream entryBytes = new ByteArrayOutputStream();
    private final ByteArrayOutputStream timeBytes = new ByteArrayOutputStream();
    private final DataOutputStream entries = new DataOutputStream(entryBytes);
    private final DataOutputStream times = new DataOutputStream(timeBytes);
    private final Map<FileStat.FileId, Integer> originals = new HashMap<>();
    private int entryCount;
    private long contentLength;

    @Override
    public void visit(ArchiveEntry entry, Path path, FileStat stat) throws IOException {
        if (!entry.type().hasContent()) {
            add(entry);
            return;
        }
        Integer original = stat.linkCount() > 1 ? originals.putIfAbsent(stat.id(), entryCount) : null;
        add(
                original != null
                        ? entry.toHardLink(entryCount - original)
                        : entry.withExtents(FileExtents.find(path, stat.size())));
    }

    void add(ArchiveEntry entry) throws IOException {
        entry.write(entries);
        times.writeLong(entry.modifiedNanos());
        contentLength += entry.extents().getContentLength();
        entryCount++;
        ArchiveIndex.checkHeapUse(getMetadataLength(), entryCount);
    }

    int getEntryCount() {
        return entryCount;
    }

    long getArchiveLength() {
        return getMetadataLength() + contentLength;
    }

    ArchiveIndex build() throws IOException {
        return new ArchiveIndex(encodeMetadata(), entryCount);
    }

    byte[] encodeMetadata() {
        ByteBuffer metadata = ByteBuffer.allocate(getMetadataLength());
        ArchiveIndex.writeHeader(metadata, entryCount);
        return metadata.put(entryBytes.toByteArray())
                .put(timeBytes.toByteArray())
                .array();
    }

    private int getMetadataLength() {
        return ArchiveIndex.HEADER_BYTES + entries.size() + times.size();
    }
}
