package io.piececast.benchmarks.files;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.benchmarks.Payload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** A directory of files of up to 8 KiB, 100 per subdirectory. The value is its path. */
public record SmallFiles(int fileCount) implements Payload {
    private static final int FILES_PER_DIRECTORY = 100;
    private static final int MAX_FILE_BYTES = 8 << 10;
    private static final int PROBE_COUNT = 4;

    @Override
    public Object build() {
        return buildIn(Path.of(System.getProperty("java.io.tmpdir")));
    }

    Path buildIn(Path parent) {
        SplittableRandom random = new SplittableRandom(fileCount);
        try {
            Path root = Files.createTempDirectory(parent, "small-files");
            for (int i = 0; i < fileCount; i++) {
                byte[] content = new byte[random.nextInt(MAX_FILE_BYTES)];
                random.nextBytes(content);
                Files.createDirectories(resolveFile(root, i).getParent());
                Files.write(resolveFile(root, i), content);
            }
            return root;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Broadcast<?> publish(BroadcastManager manager, Object value) {
        return manager.broadcastFile((Path) value);
    }

    @Override
    public long probe(Object value) {
        return digest((Path) value, Math.max(1, fileCount / PROBE_COUNT));
    }

    @Override
    public long checksum(Object value) {
        return digest((Path) value, 1);
    }

    private long digest(Path root, int step) {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        try {
            for (int i = fileCount - 1; i >= 0; i -= step) {
                hasher.putInt(i).putBytes(Files.readAllBytes(resolveFile(root, i)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return hasher.hash().asLong();
    }

    private static Path resolveFile(Path root, int fileIndex) {
        return root.resolve("subdir" + fileIndex / FILES_PER_DIRECTORY).resolve("file" + fileIndex + ".bin");
    }
}
