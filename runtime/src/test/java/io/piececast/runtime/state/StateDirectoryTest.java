package io.piececast.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.ConfigException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class StateDirectoryTest {
    private static final int LIMIT_BYTES = 1 << 20;

    @TempDir
    Path root;

    private StateDirectory open() {
        return StateDirectory.open(root, Optional.of((long) LIMIT_BYTES), () -> {});
    }

    private static StateSubdirectory fill(StateSubdirectory directory, int sizeBytes) throws IOException {
        try (StateLock _ = directory.tryLock().orElseThrow();
                OutputStream out = directory.createFile("data")) {
            out.write(new byte[sizeBytes]);
        }
        return directory;
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void onlyTheOwnerHasAccess() throws IOException {
        Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x"));
        fill(open().getSubdirectory("things", "../a name"), 1);
        try (Stream<Path> paths = Files.walk(root)) {
            assertThat(paths)
                    .hasSize(7)
                    .allSatisfy(path -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                            .endsWith("------"));
        }

        Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxrwx---"));
        assertThatThrownBy(this::open)
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("writable by other users");
    }

    @Test
    void aForeignNewerOrCorruptDirectoryIsRejectedAndLeftAlone() throws IOException {
        Path notes = Files.writeString(root.resolve("notes.txt"), "mine");
        assertThatThrownBy(this::open)
                .hasMessageContainingAll("piececast.state.dir", "notes.txt", "no state directory");
        assertThat(root.toFile().list()).containsExactly("notes.txt");
        assertThatThrownBy(() -> StateDirectory.open(notes, Optional.empty(), () -> {}))
                .hasMessageContaining("is not a directory");

        Files.writeString(root.resolve("piececast-state"), "piececast state 2\n");
        assertThatThrownBy(this::open).hasMessageContaining("has format 2, and this Piececast reads 1");
        Files.write(root.resolve("piececast-state"), new byte[20]);
        assertThatThrownBy(this::open).hasMessageContaining("corrupt file");
    }

    @Test
    void aLockExcludesOtherManagersUntilItIsClosed() throws IOException {
        try (StateLock _ = open().getSubdirectory("things", "a").tryLock().orElseThrow()) {
            assertThat(open().getSubdirectory("things", "a").tryLock()).isEmpty();
            open().getSubdirectory("things", "b").tryLock().orElseThrow().close();
        }
        open().getSubdirectory("things", "a").tryLock().orElseThrow().close();
    }

    @Test
    void aRecordIsWholeAtEveryStepOfItsReplacement() throws IOException {
        StateSubdirectory observer = fill(open().getSubdirectory("things", "a"), 0);
        observer.writeRecord("record", new byte[] {1});
        List<byte[]> seen = new ArrayList<>();
        Runnable readRecord = () -> assertThat(observer)
                .satisfies(_ -> seen.add(observer.readRecord("record").orElseThrow()));

        StateDirectory.open(root, Optional.empty(), readRecord)
                .getSubdirectory("things", "a")
                .writeRecord("record", new byte[] {2, 2});
        assertThat(seen).hasSize(3).containsOnly(new byte[] {1});
        assertThat(observer.readRecord("record").orElseThrow()).containsExactly(2, 2);
    }

    @Test
    void aChangedOrMisplacedRecordIsCorrupt() throws IOException {
        StateSubdirectory first = fill(open().getSubdirectory("things", "a"), 0);
        StateSubdirectory second = fill(open().getSubdirectory("things", "b"), 0);
        assertThat(first.readRecord("record")).isEmpty();
        first.writeRecord("record", new byte[] {1, 2, 3});
        Path file = first.getPath().resolve("record");
        Files.copy(file, second.getPath().resolve("record"));
        assertThatThrownBy(() -> second.readRecord("record")).isInstanceOf(CorruptStateException.class);

        byte[] flipped = Files.readAllBytes(file);
        flipped[1] ^= 1;
        for (byte[] content : List.of(flipped, new byte[0])) {
            Files.write(file, content);
            assertThatThrownBy(() -> first.readRecord("record")).isInstanceOf(CorruptStateException.class);
        }
    }

    @Test
    void aFullDirectoryEvictsOnlyReadersAndTheOldestFirst() throws IOException {
        StateDirectory state = open();
        int quarter = LIMIT_BYTES / 4 - 100;
        StateSubdirectory publisher = fill(state.getSubdirectory("publishers", "a"), quarter);
        StateSubdirectory recent = fill(state.getSubdirectory(StateDirectory.EVICTABLE_GROUP, "recent"), quarter);
        StateSubdirectory old = fill(state.getSubdirectory(StateDirectory.EVICTABLE_GROUP, "old"), quarter);
        Files.setLastModifiedTime(old.getPath(), FileTime.fromMillis(1000));

        fill(state.getSubdirectory("publishers", "b"), 2 * quarter);
        assertThat(old.getPath().resolve("data")).doesNotExist();
        assertThat(recent.getPath().resolve("data")).exists();
        assertThatThrownBy(() -> fill(state.getSubdirectory("publishers", "c"), 2 * quarter))
                .isInstanceOf(StateFullException.class)
                .hasMessageContaining("piececast.state.disk");
        assertThat(publisher.getPath().resolve("data")).hasSize(quarter);
    }
}
