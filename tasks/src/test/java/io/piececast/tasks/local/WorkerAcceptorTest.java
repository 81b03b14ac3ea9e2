package io.piececast.tasks.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.tasks.local.WorkerConnection.FrameType;
import io.piececast.tasks.local.WorkerConnection.WorkerFrame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class WorkerAcceptorTest {
    @TempDir
    Path directory;

    @Test
    void acceptsOneWorkerInAnOwnerOnlyDirectoryAndThenDeletesIt() throws Exception {
        try (WorkerAcceptor acceptor = new WorkerAcceptor(WorkerAcceptor.selectRoot(directory))) {
            Path socket = acceptor.socketPath();
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket.getParent())))
                    .isEqualTo("rwx------");

            try (WorkerConnection worker = WorkerConnection.connect(socket);
                    WorkerConnection driver = acceptor.connection().get()) {
                assertThat(socket.getParent()).doesNotExist();
                worker.send(new WorkerFrame(FrameType.HEARTBEAT, 7));
                assertThat(driver.receive().number()).isEqualTo(7);
            }
        }
    }

    @Test
    void closeBeforeAWorkerConnectsLeavesNothing() throws IOException {
        WorkerAcceptor acceptor = new WorkerAcceptor(WorkerAcceptor.selectRoot(directory));
        acceptor.close();
        assertThat(acceptor.socketPath().getParent()).doesNotExist();
        assertThatThrownBy(acceptor.connection()::get).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void bindsUnderATemporaryDirectoryOfAnyLength() throws IOException {
        for (int length = 1; length <= 120; length++) {
            Path root = WorkerAcceptor.selectRoot(directory.resolve("d".repeat(length)));
            try (WorkerAcceptor acceptor = new WorkerAcceptor(root)) {
                assertThat(acceptor.socketPath()).exists();
            }
        }
    }

    @Test
    void onlyStaleDirectoriesAreDeleted() throws IOException {
        Path recent = Files.createDirectory(directory.resolve("piececast-tasks-1"));
        Path stale = Files.createDirectory(directory.resolve("piececast-tasks-2"));
        Files.createFile(stale.resolve("socket"));
        Files.setLastModifiedTime(stale, FileTime.fromMillis(1000));

        WorkerAcceptor.deleteStaleDirectories(directory);

        assertThat(recent).exists();
        assertThat(stale).doesNotExist();
    }
}
