package io.piececast.table;

import io.piececast.spi.CorruptCopyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;

/** A file's attributes when it was mapped. A write to the file changes the mapping, and a deletion does not. */
record MappedFileStamp(Path file, BasicFileAttributes original) {
    static MappedFileStamp read(Path file) throws IOException {
        return new MappedFileStamp(file, Files.readAttributes(file, BasicFileAttributes.class));
    }

    void checkUnmodified() throws CorruptCopyException {
        BasicFileAttributes current;
        try {
            current = read(file).original();
        } catch (IOException deleted) {
            return;
        }
        if (Objects.equals(current.fileKey(), original.fileKey())
                && (current.size() != original.size()
                        || !current.lastModifiedTime().equals(original.lastModifiedTime()))) {
            throw new CorruptCopyException(file);
        }
    }
}
