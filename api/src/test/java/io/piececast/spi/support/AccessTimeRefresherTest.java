package io.piececast.spi.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.piececast.spi.Claim;
import io.piececast.spi.HostFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class AccessTimeRefresherTest {
    private static final FileTime OLD_TIME = FileTime.from(Instant.parse("2020-01-01T00:00:00.123456Z"));

    private final AccessTimeRefresher refresher = new AccessTimeRefresher(Duration.ofMillis(1));

    private record DeletedOnClose(Path path) implements HostFolder {
        @Override
        public Claim claim() {
            return Claim.UNCONTESTED;
        }

        @Override
        public void close() {
            HostFolder.deleteTree(path);
        }
    }

    @Test
    void anOpenDirectoryGetsNewAccessTimesAndKeepsItsModificationTimes(@TempDir Path root) throws IOException {
        HostFolder directory = new DeletedOnClose(Files.createDirectory(root.resolve("open")));
        Path file = Files.createFile(directory.path().resolve("lock"));
        Files.getFileAttributeView(file, BasicFileAttributeView.class).setTimes(OLD_TIME, OLD_TIME, null);

        try (HostFolder _ = refresher.register(directory)) {
            await().until(() -> !Files.getAttribute(file, "lastAccessTime").equals(OLD_TIME));
            assertThat(Files.getLastModifiedTime(file)).isEqualTo(OLD_TIME);
        }
        assertThat(file).doesNotExist();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aLockFileIsRefreshedAndStaysLocked(@TempDir Path root) throws IOException {
        ScratchDirectory scratch = new ScratchDirectory(root, () -> {});
        Path entry = scratch.createFile();
        Path lock = ScratchDirectory.getLockFile(entry);
        assertThat(lock.toFile().setLastModified(OLD_TIME.toMillis())).isTrue();

        refresher.add(this, root);
        try {
            await().until(() -> lock.toFile().lastModified() > OLD_TIME.toMillis());
            assertThat(Files.readString(Path.of("/proc/locks")))
                    .contains(":" + Files.getAttribute(lock, "unix:ino") + " ");
        } finally {
            refresher.remove(this);
            scratch.delete(entry);
        }
    }
}
