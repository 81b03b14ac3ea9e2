package io.piececast.integration.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastManager;
import io.piececast.table.BroadcastTable;
import io.piececast.table.TableBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Tables far larger than the heap of the JVM that builds, sends and reads them. */
@EnabledOnOs(OS.LINUX)
class LargeTableTest {
    @TempDir
    Path directory;

    @Test
    void aTableLargerThanTheHeapLeaksNoFilesWhenKilled() throws Exception {
        assertRoundTrip(32, 100_000, 1_000);
    }

    /** Addresses in the overflow area exceed 32 bits. */
    @Test
    @Tag("heavy")
    @Timeout(600)
    void aFiveGibTableRoundTrips() throws Exception {
        assertRoundTrip(64, 5_400_000, 1_000);
    }

    /** The slots exceed 1 GiB, and their assignment does not fit the heap. */
    @Test
    @Tag("heavy")
    @Timeout(600)
    void aTableOf145MillionEntriesRoundTrips() throws Exception {
        assertRoundTrip(64, 145_000_000, 4);
    }

    private void assertRoundTrip(int heapMiB, int entryCount, int valueSize) throws Exception {
        Path scratch = Files.createDirectory(directory.resolve("scratch"));
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx" + heapMiB + "m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=" + (entryCount > 1_000_000 ? 4 : 1),
                        "-Djava.io.tmpdir=" + directory,
                        "-cp",
                        System.getProperty("java.class.path"),
                        TableProcess.class.getName(),
                        directory.resolve("store").toString(),
                        String.valueOf(entryCount),
                        String.valueOf(valueSize),
                        scratch.toString())
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(child.inputReader().readLine()).isEqualTo("match");
        } finally {
            child.destroyForcibly().waitFor();
        }
        assertThat(scratch).isEmptyDirectory();
    }

    static final class TableProcess {
        private TableProcess() {}

        public static void main(String[] arguments) throws IOException {
            int entryCount = Integer.parseInt(arguments[1]);
            int valueSize = Integer.parseInt(arguments[2]);
            TableBuilder<Integer, byte[]> builder =
                    BroadcastTable.builder(int.class, byte[].class).directory(Path.of(arguments[3]));
            IntStream.range(0, entryCount).forEach(key -> builder.put(key, createValue(key, valueSize)));
            BroadcastTable<Integer, byte[]> built = builder.build();
            BroadcastManager manager = BroadcastManager.builder()
                    .set("piececast.store.dir", arguments[0])
                    .set("piececast.store.memory", "4MiB")
                    .set("piececast.store.disk", "16GiB")
                    .open();
            boolean matches = Stream.of(built, manager.broadcast(built).value())
                    .allMatch(table -> table.size() == entryCount
                            && !table.containsKey(entryCount)
                            && IntStream.iterate(entryCount - 1, key -> key >= 0, key -> key - 1 - entryCount / 200_000)
                                    .allMatch(key -> Arrays.equals(table.get(key), createValue(key, valueSize))));
            System.out.println(matches ? "match" : "mismatch");
            System.in.read();
            built.release();
        }

        private static byte[] createValue(int key, int size) {
            return ByteBuffer.allocate(size).putInt(size - Integer.BYTES, ~key).array();
        }
    }
}
