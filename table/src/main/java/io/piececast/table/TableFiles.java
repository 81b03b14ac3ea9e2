package io.piececast.table;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** A table in a directory: its image, and a file with its header. */
final class TableFiles {
    private static final String HEADER_FILE_NAME = "table";

    private TableFiles() {}

    /** Describes a layer that was made in {@link StorageTarget#inDirectory} for this directory, and releases it. */
    static void finish(Path directory, TableHeader header, Layer layer) throws IOException {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            header.write(bytes);
            Files.write(directory.resolve(HEADER_FILE_NAME), bytes.toByteArray());
        } finally {
            layer.release();
        }
    }

    static TableHeader readHeader(Path directory) throws IOException {
        InputStream in = new ByteArrayInputStream(Files.readAllBytes(directory.resolve(HEADER_FILE_NAME)));
        TableHeader header = TableHeader.read(in);
        if (in.available() > 0) {
            throw CorruptionErrors.of("its header is followed by " + in.available() + " bytes");
        }
        return header;
    }

    static Layer map(Path directory, ImageLayout layout) throws IOException {
        Path path = directory.resolve(SegmentWriter.FILE_NAME);
        MappedFileStamp stamp = MappedFileStamp.read(path);
        LayerMemory memory = LayerMemory.createOffHeap();
        try (FileChannel file = FileChannel.open(path)) {
            return new Layer(layout, memory.map(file, FileChannel.MapMode.READ_ONLY, layout.size()), null, memory)
                    .setMappedFile(stamp);
        } catch (IOException | RuntimeException e) {
            memory.free();
            throw e;
        }
    }
}
