package io.piececast.tasks.local;

import static io.piececast.tasks.ClusterContract.waitUntil;
import static io.piececast.testkit.ThreadDumps.listLibraryThreads;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;

import io.piececast.Broadcast;
import io.piececast.ConfigException;
import io.piececast.StoreFullException;
import io.piececast.tasks.Cluster;
import io.piececast.tasks.Dataset;
import io.piececast.tasks.Limits;
import io.piececast.tasks.TaskException;
import java.io.BufferedReader;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LifecycleTest {
    @TempDir
    Path directory;

    private static ProcessHandle findWorker(Cluster cluster) {
        long pid = cluster.parallelize(List.of(1), 1)
                .map(x -> ProcessHandle.current().pid())
                .collect()
                .get(0);
        return ProcessHandle.of(pid).orElseThrow();
    }

    @Test
    void closeTerminatesWorkersThreadsAndRunningJob() throws Exception {
        Set<String> before = listLibraryThreads();
        Cluster cluster = Cluster.local(1);
        ProcessHandle worker = findWorker(cluster);
        File started = directory.resolve("started").toFile();
        Dataset<Integer> data = cluster.parallelize(List.of(1, 2), 2);
        CompletableFuture<Void> job = CompletableFuture.runAsync(() -> data.foreach(x -> {
            started.createNewFile();
            new Semaphore(0).acquireUninterruptibly();
        }));
        waitUntil(started::exists);
        assertThat(listLibraryThreads()).anyMatch(thread -> thread.contains("piececast-tasks-slot-"));
        cluster.close();
        cluster.close();

        assertThat(worker.isAlive()).isFalse();
        assertThatThrownBy(job::get).hasMessageContaining("closed while this job was running");
        assertThatThrownBy(data::count).hasMessageContainingAll("was closed at", "LifecycleTest.java");
        waitUntil(() -> before.containsAll(listLibraryThreads()));
    }

    @Test
    void sourceFileRunsAndBusyWorkerExitsWhenDriverIsKilled() throws Exception {
        Path source = Files.writeString(directory.resolve("Driver.java"), """
                import io.piececast.tasks.*;
                import java.util.List;

                public class Driver {
                    record Point(int x) implements java.io.Serializable {}

                    public static void main(String[] arguments) {
                        Cluster cluster = Cluster.local(1);
                        var offset = cluster.broadcast(new Point(10));
                        Dataset<Point> points =
                                cluster.parallelize(List.of(1), 1).map(x -> new Point(x + offset.value().x()));
                        System.out.println(points.collect());
                        points.foreach(point -> {
                            System.out.println("busy");
                            Thread.sleep(100_000);
                        });
                    }
                }
                """);
        Process driver = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "-Dpiececast.store.dir=" + directory,
                        source.toString())
                .redirectError(directory.resolve("errors").toFile())
                .start();
        List<ProcessHandle> workers;
        try (BufferedReader lines = driver.inputReader()) {
            assertThat(lines.readLine())
                    .as(() -> contentOf(directory.resolve("errors").toFile(), UTF_8))
                    .isEqualTo("[Point[x=11]]");
            assertThat(lines.readLine()).isEqualTo("[worker-1] busy");
            workers = driver.children().toList();
        } finally {
            driver.destroyForcibly();
        }
        assertThat(workers).hasSize(1);
        // An orphan that nobody reaps still counts as alive, but has no command.
        waitUntil(() -> workers.get(0).info().command().isEmpty());
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void deadOrFrozenWorkerIsReplacedButSlowTaskIsNotKilled() throws Exception {
        try (Cluster cluster = LocalCluster.withWorkers(1)
                .jvmOptions("-XX:TieredStopAtLevel=1")
                .attempts(2)
                .silenceTimeout(Duration.ofSeconds(3))
                .start()) {
            ProcessHandle first = findWorker(cluster);
            first.destroyForcibly();
            first.onExit().get();
            ProcessHandle second = findWorker(cluster);

            cluster.parallelize(List.of(1), 1).foreach(x -> Thread.sleep(3600));
            assertThat(findWorker(cluster)).isEqualTo(second).isNotEqualTo(first);

            assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + second.pid())
                            .start()
                            .waitFor())
                    .isZero();
            // More than the socket's buffers hold, so the driver blocks in a write.
            assertThat(cluster.parallelize(List.of(new byte[16 << 20]), 1).count())
                    .isOne();
            assertThat(second.isAlive()).isFalse();
        }
    }

    @Test
    void fullStoreCollectsUnreachableBroadcasts() {
        byte[] value = new byte[3 << 20];
        new Random(1).nextBytes(value);
        try (Cluster cluster = LocalCluster.withWorkers(1)
                .set("piececast.store.memory", "8MiB")
                .set("piececast.store.disk", "0")
                .start()) {
            for (int round = 0; round < 6; round++) {
                assertThat(cluster.broadcast(value).isValid()).isTrue();
            }
            List<Broadcast<byte[]>> retained = new ArrayList<>();
            assertThatThrownBy(() -> IntStream.range(0, 3).forEach(round -> retained.add(cluster.broadcast(value))))
                    .isInstanceOf(StoreFullException.class);
            assertThat(retained).isNotEmpty().allMatch(Broadcast::isValid);
        }
    }

    @Test
    void startFailureIncludesWorkerOutput() {
        assertThatThrownBy(() -> LocalCluster.withWorkers(2)
                        .jvmOptions("-XX:+NoSuchOption")
                        .output(line -> {}, line -> {})
                        .start())
                .isInstanceOf(TaskException.class)
                .hasMessageContainingAll("Cannot start a worker", "NoSuchOption");
    }

    @Test
    void invalidOptionsAreRejectedBeforeStart() {
        assertThatThrownBy(() -> Cluster.local(0)).hasMessageContaining("1 to 256 workers");
        assertThatThrownBy(() -> Limits.defaults().withResult(2L << 30)).hasMessageContaining("1KiB to 1GiB");
        assertThatThrownBy(() -> LocalCluster.withWorkers(1)
                        .set("piececast.codek", "lz4")
                        .start())
                .isInstanceOf(ConfigException.class);
    }
}
