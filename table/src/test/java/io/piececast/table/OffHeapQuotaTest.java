package io.piececast.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.StoreFullException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that are received into memory, in a JVM whose limit fits three. */
class OffHeapQuotaTest {
    @Test
    void limitCountsOnlyTablesThatAreReachable(@TempDir Path directory) throws Exception {
        Path output = directory.resolve("output");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:MaxDirectMemorySize=32m",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        LimitedProcess.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(90, TimeUnit.SECONDS)).as("exited").isTrue();
        } finally {
            process.destroyForcibly().waitFor();
        }

        assertThat(process.exitValue()).as("%s", Files.readString(output)).isZero();
    }

    static final class LimitedProcess {
        private LimitedProcess() {}

        public static void main(String[] arguments) throws Exception {
            FormatFixture formats = new FormatFixture(false);
            BroadcastTable<Integer, byte[]> source = BroadcastTable.copyOf(Map.of(1, new byte[10 << 20]));
            List<Map<?, ?>> reachable = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                reachable.add(formats.send(source));
            }
            assertThatThrownBy(() -> formats.send(source))
                    .isInstanceOf(StoreFullException.class)
                    .hasMessageContainingAll("no memory for this table", "MaxDirectMemorySize", "33554432");

            reachable.removeLast();
            for (int i = 0; i < 5; i++) {
                assertThat(formats.<Map<?, ?>>send(source).containsKey(1)).isTrue();
            }
            assertThat(reachable).allMatch(table -> table.containsKey(1));
        }
    }
}
