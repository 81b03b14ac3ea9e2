package io.piececast.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.spark.SparkFiles;

/** Files for a job to add, whose content follows from their size. They must outlive the context that serves them. */
final class SampleFiles {
    static final int LARGE_BYTES = 1 << 20;
    static final String ARCHIVE_ENTRY = "weights.bin";

    private SampleFiles() {}

    static Path createFile(String name, int size) {
        try {
            return Files.write(resolveInput(name), SampleJob.createRandomBytes(size));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Path createArchive(String name) {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(resolveInput(name)))) {
            zip.putNextEntry(new ZipEntry(ARCHIVE_ENTRY));
            zip.write(SampleJob.createRandomBytes(LARGE_BYTES));
            return resolveInput(name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static boolean isIntact(Path file, int size) throws IOException {
        return Arrays.equals(Files.readAllBytes(file), SampleJob.createRandomBytes(size));
    }

    /** Returns whether this JVM's copy of a large added file has the right content. */
    static boolean isAddedFileIntact(String name) throws IOException {
        return isIntact(Path.of(SparkFiles.get(name)), LARGE_BYTES);
    }

    private static Path resolveInput(String name) throws IOException {
        return Files.createDirectories(Path.of("input").toAbsolutePath()).resolve(name);
    }
}
