package io.piececast.core.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastManager;
import io.piececast.spi.HostFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Plaintext files of a JVM that never closes its manager. */
@DisabledOnOs(OS.WINDOWS)
class ExitCleanupTest extends ScenarioSupport {
    /** Holds a file in the store and one where a store's default openFolder puts it, and reads both in a shutdown hook. */
    static final class DrainingService {
        public static void main(String[] args) throws Exception {
            Path stored = BroadcastManager.getDefault()
                    .broadcastFile(Path.of(args[0]))
                    .value();
            Path temporary = Files.copy(stored, HostFolder.temporary().path().resolve("copy"));
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                try {
                    Files.createTempFile("hook", "").toFile().deleteOnExit();
                    while (getLibraryThreads().stream()
                            .anyMatch(thread -> thread.getName().contains("exit-hook"))) {
                        Thread.onSpinWait();
                    }
                    System.out.println("draining");
                    System.in.read();
                    System.out.println(Files.readString(stored) + " " + Files.readString(temporary));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }));
            Thread.startVirtualThread(() -> System.exit(0)).join();
        }
    }

    @TempDir
    Path source;

    @Test
    void filesOutliveAnApplicationsShutdownHookAndAreDeletedAtExit() throws Exception {
        Process service = startDrainingService();

        service.getOutputStream().close();

        assertThat(service.inputReader(UTF_8).readLine()).isEqualTo("weights weights");
        assertThat(service.waitFor()).isZero();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void filesOfAKilledJvmAreDeletedByTheNextManager() throws Exception {
        Process service = startDrainingService();
        open();
        assertThat(listFiles(directory))
                .filteredOn(file -> file.endsWith("copy") || file.endsWith("model"))
                .hasSize(2);

        service.toHandle().destroyForcibly();
        service.waitFor();
        open();

        assertThat(listFiles(directory))
                .allMatch(file -> file.getFileName().toString().startsWith("hook"));
    }

    private Process startDrainingService() throws IOException {
        Process service = new ProcessBuilder(
                        RemoteJvm.JAVA_EXECUTABLE,
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Djava.io.tmpdir=" + directory,
                        "-cp",
                        System.getProperty("java.class.path"),
                        DrainingService.class.getName(),
                        Files.writeString(source.resolve("model"), "weights").toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        closeAfterTest(service::destroyForcibly);
        assertThat(service.inputReader(UTF_8).readLine()).isEqualTo("draining");
        return service;
    }
}
