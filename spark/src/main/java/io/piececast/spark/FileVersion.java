package io.piececast.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A file of the driver, with the attributes that differ once it is rewritten or replaced. */
record FileVersion(Path path, Map<String, Object> attributes) {
    static FileVersion read(Path path) throws IOException {
        boolean isUnix = path.getFileSystem().supportedFileAttributeViews().contains("unix");
        return new FileVersion(
                path, Files.readAttributes(path, (isUnix ? "unix:ctime," : "") + "size,lastModifiedTime,fileKey"));
    }

    long size() {
        return (Long) attributes.getOrDefault("size", 0L);
    }

    boolean isCurrent() {
        try {
            return equals(read(path));
        } catch (IOException _) {
            return false;
        }
    }
}
