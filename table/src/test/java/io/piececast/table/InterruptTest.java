package io.piececast.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables in files on interrupted threads, as in a task that its engine is cancelling. */
class InterruptTest {
    /** Large enough for an image in a file, a copy on two threads, and more than one write. */
    private static final Map<String, String> MAP = TableSamples.strings(120_000);

    private final FormatFixture formats = new FormatFixture(true);

    @TempDir
    Path directory;

    @Test
    void copyAndBuilderWriteTheirFiles() throws Exception {
        assertThat(MAP.equals(callInterrupted(() -> BroadcastTable.copyOf(MAP))))
                .isTrue();
        assertThat(MAP.equals(callInterrupted(InterruptTest::buildTable))).isTrue();
    }

    @Test
    void serializedTableIsRead() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        formats.writeObject(BroadcastTable.copyOf(MAP), bytes);

        assertThat(MAP.equals(callInterrupted(() -> formats.readObject(new ByteArrayInputStream(bytes.toByteArray())))))
                .isTrue();
    }

    @Test
    void unpackedTableIsOpened() throws Exception {
        formats.sendToFiles(BroadcastTable.copyOf(MAP), directory, Runnable::run);

        assertThat(MAP.equals(callInterrupted(() -> formats.open(directory, _ -> {}))))
                .isTrue();
    }

    @Test
    void interruptsDuringWritesHaveNoEffect() throws Exception {
        FutureTask<Boolean> task = new FutureTask<>(() -> MAP.equals(buildTable()));
        Thread thread = Thread.ofPlatform().daemon().start(task);
        while (!task.isDone() && !Thread.currentThread().isInterrupted()) {
            thread.interrupt();
            LockSupport.parkNanos(50_000);
        }

        assertThat(task.get()).isTrue();
    }

    @Test
    void interruptStillCancelsAnUnpack() {
        BroadcastTable<String, String> table = BroadcastTable.copyOf(MAP);

        assertThatThrownBy(() -> callInterrupted(() -> formats.sendToFiles(table, directory, _ -> {})))
                .isInstanceOf(InterruptedIOException.class);
    }

    private static BroadcastTable<String, String> buildTable() {
        return BroadcastTable.builder(String.class, String.class).putAll(MAP).build();
    }

    /** Calls {@code action} with the interrupt status set, and checks that it stays set. */
    private static <T> T callInterrupted(Callable<T> action) throws Exception {
        Thread.currentThread().interrupt();
        try {
            T result = action.call();
            assertThat(Thread.currentThread().isInterrupted())
                    .as("interrupt status")
                    .isTrue();
            return result;
        } finally {
            Thread.interrupted();
        }
    }
}
