package io.piececast.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastException;
import io.piececast.spi.Revision;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** When memory is freed, and what readers see then. */
@EnabledOnOs(OS.LINUX)
class LifetimeTest {
    /** Runs an action in the middle of a lookup. */
    record ReleasingComponent(int number) {
        static final AtomicReference<Runnable> ON_CONSTRUCT = new AtomicReference<>(() -> {});

        ReleasingComponent {
            ON_CONSTRUCT.get().run();
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record TwoComponents(ReleasingComponent first, byte[] second) {}

    record FailingCodec() implements ValueCodec<String> {
        @Override
        public byte[] encode(String value) {
            return value.getBytes(UTF_8);
        }

        @Override
        public String decode(byte[] bytes) {
            throw new IllegalStateException("decode failed");
        }
    }

    private static final int READERS = 6;

    private final FormatFixture formats = new FormatFixture(true);
    private final Map<String, String> map = TableSamples.strings(2_000);

    @TempDir
    Path directory;

    @Test
    void readsConcurrentWithDestroyAreCorrectOrThrow() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(READERS);
        formats.sendToFiles(BroadcastTable.copyOf(map), directory, Runnable::run);
        try {
            for (int round = 0; round < 30; round++) {
                AtomicReference<Runnable> destroy = new AtomicReference<>();
                Map<?, ?> table = (Map<?, ?>) formats.open(directory, destroy::set);
                CountDownLatch reading = new CountDownLatch(READERS);
                List<Future<?>> readers = IntStream.range(0, READERS)
                        .<Future<?>>mapToObj(reader -> pool.submit(() -> {
                            reading.countDown();
                            while (reader % 2 == 0 ? map.equals(table) : table.equals(map)) {
                                Thread.onSpinWait();
                            }
                        }))
                        .toList();
                reading.await();
                assertThat(countMappings(directory)).isEqualTo(1);
                destroy.get().run();
                for (Future<?> reader : readers) {
                    assertThatThrownBy(reader::get)
                            .cause()
                            .isInstanceOf(BroadcastException.class)
                            .hasMessageContaining("destroyed");
                }
                assertThat(countMappings(directory)).isZero();
            }
        } finally {
            pool.shutdownNow();
        }
    }

    @Test
    void theLastReaderUnmaps() throws Exception {
        AtomicReference<Runnable> destroy = new AtomicReference<>();
        BroadcastTable<String, String> table = formats.sendToFiles(BroadcastTable.copyOf(map), directory, destroy::set);
        table.release();

        try (BroadcastTable.Pin reader = table.pin()) {
            destroy.get().run();
            assertThatThrownBy(() -> table.get("key 1")).isInstanceOf(BroadcastException.class);
            assertThat(reader.layers().find("key 1".getBytes(UTF_8), 0, 5)).isNotEqualTo(Address.NONE);
        }
        assertThat(countMappings(directory)).isZero();
    }

    @Test
    void readThatOutlivesTheMemoryThrowsBroadcastException() {
        AtomicReference<Runnable> onConstruct = ReleasingComponent.ON_CONSTRUCT;
        BroadcastTable<Integer, TwoComponents> table = BroadcastTable.copyOf(
                Map.of(1, new TwoComponents(new ReleasingComponent(7), new byte[EntryBuffer.BLOCK_BYTES])));
        onConstruct.set(table::release);
        try {
            assertThatThrownBy(() -> table.get(1))
                    .isInstanceOf(BroadcastException.class)
                    .hasMessageContaining("release()")
                    .hasCauseInstanceOf(IllegalStateException.class);
        } finally {
            onConstruct.set(() -> {});
        }
    }

    @Test
    void codecsIllegalStateExceptionIsNotTranslated() {
        BroadcastTable<Integer, String> table = BroadcastTable.copyOf(Map.of(1, "one"), new FailingCodec());

        assertThatThrownBy(() -> table.get(1))
                .isExactlyInstanceOf(IllegalStateException.class)
                .hasMessage("decode failed");
    }

    @Test
    void unreachableTableIsUnmapped() throws IOException {
        List<Map<String, String>> reachable = new ArrayList<>();
        reachable.add(builder().putAll(TableSamples.strings(50_000)).build());
        assertThat(countMappings(directory)).isEqualTo(1);

        assertThat(reachable.removeLast().get("key 1")).isEqualTo("the value of 1");
        long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
        while (countMappings(directory) > 0 && deadline - System.nanoTime() > 0) {
            System.gc();
            LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
        }
        assertThat(countMappings(directory)).isZero();
    }

    @Test
    void aBuiltTableHasNoNamedFileAndIsFreedByRelease() throws IOException {
        BroadcastTable<String, String> table =
                builder().putAll(TableSamples.strings(50_000)).build();

        assertThat(directory).isEmptyDirectory();
        assertThat(countMappings(directory)).isEqualTo(1);
        table.release();
        assertThat(countMappings(directory)).isZero();
        assertThatThrownBy(() -> table.get("key 1")).hasMessageContaining("release()");
    }

    @Test
    void aRevisionOutlivesItsBroadcastAndItsPredecessors() throws Exception {
        AtomicReference<Runnable> destroy = new AtomicReference<>();
        Revision first = formats.adopt(formats.sendToFiles(BroadcastTable.copyOf(map), directory, destroy::set));
        destroy.get().run();
        Revision second = formats.patch(first, new TableChanges<>().put("new", "entry"));
        first.release(false);

        assertThat(FormatFixture.tableOf(second)).containsAllEntriesOf(map).containsEntry("new", "entry");
        second.release(false);
        assertThat(countMappings(directory)).isZero();
    }

    @Test
    void compactionFreesOldBasesButNotOneThatMayBeInUse() throws Exception {
        Map<String, String> large = TableSamples.strings(45_000);
        Revision revision = formats.adopt(BroadcastTable.copyOf(large));
        List<Path> openDirectories = new ArrayList<>();
        BroadcastTable<String, String> retainedTable = null;
        for (int version = 0; version < 3; version++) {
            TableChanges<String, String> changes = new TableChanges<>();
            for (int i = 0; i < 6_000; i++) {
                changes.put("key " + i, "version " + version);
            }
            Revision patched = formats.patch(revision, changes);
            retainedTable = version == 1 ? FormatFixture.tableOf(revision) : retainedTable;
            revision.release(version == 1);
            revision = patched.compact(formats).orElseThrow();
            patched.release(false);
            assertThat(formats.openDirectories).hasSize(1);
            openDirectories.addAll(formats.openDirectories);
        }
        revision.release(false);

        assertThat(formats.openDirectories).isEmpty();
        assertThat(countMappings(openDirectories.get(1)) + countMappings(openDirectories.get(2)))
                .isZero();
        assertThat(retainedTable.get("key 1")).isEqualTo("version 0");
        assertThat(retainedTable.get("key 7000")).isEqualTo(large.get("key 7000"));
    }

    private TableBuilder<String, String> builder() {
        return BroadcastTable.builder(String.class, String.class).directory(directory);
    }

    private static long countMappings(Path directory) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains(directory.toString()))
                .count();
    }
}
