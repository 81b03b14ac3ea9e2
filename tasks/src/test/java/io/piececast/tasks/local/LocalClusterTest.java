package io.piececast.tasks.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.tasks.Closures;
import io.piececast.tasks.Cluster;
import io.piececast.tasks.ClusterContract;
import io.piececast.tasks.Dataset;
import io.piececast.tasks.Limits;
import io.piececast.tasks.LongAccumulator;
import io.piececast.tasks.TaskException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalClusterTest extends ClusterContract {
    private static final int WORKERS = 2;

    private final List<String> out = new CopyOnWriteArrayList<>();
    private final List<String> err = new CopyOnWriteArrayList<>();

    @Override
    protected Cluster newCluster(Limits limits) {
        return LocalCluster.withWorkers(WORKERS)
                .limits(limits)
                .jvmOptions("-Xmx128m", "-XX:TieredStopAtLevel=1")
                .set("piececast.fetch.stall.timeout", "17s")
                .output(out::add, err::add)
                .start();
    }

    /** Runs {@code code} once on each worker: no task ends before all have started. */
    private <R> List<R> runOnEachWorker(Path directory, Closures.Mapper<Integer, R> code) throws IOException {
        File barrierDirectory = Files.createTempDirectory(directory, "barrier").toFile();
        return createRange(WORKERS, WORKERS)
                .map(x -> {
                    new File(barrierDirectory, x.toString()).createNewFile();
                    waitUntil(() -> barrierDirectory.list().length == WORKERS);
                    return code.apply(x);
                })
                .collect();
    }

    private static List<Long> listBroadcastIds(BroadcastManager manager) {
        return manager.broadcasts().stream().map(info -> info.id().number()).toList();
    }

    @Test
    void workersAreOtherJvmsWithTheDriversSettings(@TempDir Path directory) throws IOException {
        assertThat(runOnEachWorker(directory, x -> ProcessHandle.current().pid()))
                .doesNotHaveDuplicates()
                .doesNotContain(ProcessHandle.current().pid());
        assertThat(runOnEachWorker(directory, x -> System.getProperty("piececast.fetch.stall.timeout")))
                .containsOnly("17s");
    }

    @Test
    void outputArrivesUnderTheWorkersNameBeforeTheActionReturns() {
        out.clear();
        err.clear();
        createRange(1, 1).foreach(x -> {
            IntStream.range(0, 500).forEach(System.out::println);
            System.out.print("unfinished");
            System.err.println("Tromsø");
        });
        assertThat(out).hasSize(501).allMatch(line -> line.matches("\\[worker-\\d+] (\\d+|unfinished)"));
        assertThat(err).anyMatch(line -> line.matches("\\[worker-\\d+] Tromsø"));
    }

    @Test
    void largeClosureIsSentToEachWorkerOnce(@TempDir Path directory) throws IOException {
        Closures.Mapper<Integer, Long> received = x -> {
            Map<Counter, Long> counters = BroadcastManager.getDefault().counters();
            return counters.get(Counter.BYTES_FROM_ORIGIN)
                    + counters.get(Counter.BYTES_FROM_PEERS)
                    + counters.get(Counter.BYTES_FROM_HOST);
        };
        byte[] table = new byte[1 << 20];
        new Random(1).nextBytes(table);
        long before =
                runOnEachWorker(directory, received).stream().mapToLong(x -> x).sum();
        assertThat(createRange(40, 40).map(x -> table[x]).count()).isEqualTo(40);
        long after =
                runOnEachWorker(directory, received).stream().mapToLong(x -> x).sum();
        // The swarm may send an overdue piece twice.
        assertThat(after - before).isBetween((long) table.length, 2L * WORKERS * table.length);
    }

    @Test
    void broadcastIsRemovedEverywhereOnceItsDatasetIsUnreachable(@TempDir Path directory) throws Exception {
        AtomicLong id = new AtomicLong();
        List<Dataset<Integer>> data = new ArrayList<>(List.of(createDatasetWithBroadcast(id)));
        long droppedId = readAndDrop(directory);
        awaitRemovalFromWorkers(directory, droppedId);

        assertThat(data.get(0).collect()).containsExactly(300_000, 300_000);
        assertThat(runOnEachWorker(directory, x -> listBroadcastIds(BroadcastManager.getDefault())))
                .anyMatch(ids -> ids.contains(id.get()));
        data.clear();
        awaitRemovalFromWorkers(directory, id.get());
    }

    @Test
    void aRunningJobKeepsItsBroadcastThroughCollections(@TempDir Path directory) throws Exception {
        File started = directory.resolve("started").toFile();
        File proceedFile = directory.resolve("go").toFile();
        CompletableFuture<List<String>> job =
                CompletableFuture.supplyAsync(() -> cluster.parallelize(List.of(cluster.broadcast("kept")), 1)
                        .map(handle -> {
                            started.createNewFile();
                            waitUntil(proceedFile::exists);
                            return handle.value();
                        })
                        .collect());
        waitUntil(started::exists);
        // Once a newer broadcast has been cleaned up, the job's would have been too.
        byte[] copy = serialize(cluster.broadcast("dropped"));
        waitUntil(() -> {
            System.gc();
            return !isValid(copy);
        });
        proceedFile.createNewFile();
        assertThat(job.get()).containsExactly("kept");
    }

    private static byte[] serialize(Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream stream = new ObjectOutputStream(bytes)) {
            stream.writeObject(value);
        }
        return bytes.toByteArray();
    }

    private static boolean isValid(byte[] handle) throws Exception {
        return ((Broadcast<?>) new ObjectInputStream(new ByteArrayInputStream(handle)).readObject()).isValid();
    }

    private Dataset<Integer> createDatasetWithBroadcast(AtomicLong id) {
        Broadcast<byte[]> bytes = cluster.broadcast(new byte[300_000]);
        id.set(bytes.id());
        return createRange(2, 2).map(x -> bytes.value().length);
    }

    private long readAndDrop(Path directory) throws IOException {
        Broadcast<String> text = cluster.broadcast("text");
        assertThat(runOnEachWorker(
                        directory,
                        x -> text.value().equals("text")
                                && listBroadcastIds(BroadcastManager.getDefault())
                                        .contains(text.id())))
                .containsOnly(true);
        return text.id();
    }

    private void awaitRemovalFromWorkers(Path directory, long id) throws Exception {
        waitUntil(() -> {
            System.gc();
            return !runOnEachWorker(
                            directory,
                            x -> listBroadcastIds(BroadcastManager.getDefault()).contains(id))
                    .contains(true);
        });
    }

    @Test
    void deadWorkerIsReplacedAndItsUpdatesAreDiscarded(@TempDir Path directory) throws IOException {
        File once = directory.resolve("once").toFile();
        LongAccumulator sum = cluster.longAccumulator("sum");
        createRange(6, 3).foreach(x -> {
            sum.add(x);
            if (x == 4 && once.createNewFile()) {
                Runtime.getRuntime().halt(9);
            }
        });
        assertThat(once).exists();
        assertThat(sum.value()).isEqualTo(21);
        assertThat(runOnEachWorker(directory, x -> ProcessHandle.current().pid()))
                .doesNotHaveDuplicates();
    }

    @Test
    void taskThatKillsEveryWorkerFailsAfterMaxAttempts(@TempDir Path directory) {
        String attempts = directory.toString();
        assertThatThrownBy(() -> createRange(1, 1).foreach(x -> {
                    Files.createTempFile(Path.of(attempts), "attempt", "");
                    System.err.println("last output");
                    System.exit(7);
                }))
                .isInstanceOf(TaskException.class)
                .hasMessageContainingAll("4 attempts", "exited with code 7", "last output");
        assertThat(directory.toFile().list()).hasSize(4);
        assertThat(createRange(3, 3).count()).isEqualTo(3);
    }

    @Test
    void aTaskThatRunsOutOfHeapFailsItsJob() {
        assertThatThrownBy(() ->
                        createRange(1, 1).map(x -> new byte[200 << 20].length).collect())
                .hasCauseInstanceOf(OutOfMemoryError.class);
    }

    @Test
    void failureInterruptsOtherTasksAndKillsUnresponsiveWorkers(@TempDir Path directory) throws Exception {
        Path pid = directory.resolve("pid");
        File pidFile = pid.toFile();
        File interrupted = directory.resolve("interrupted").toFile();
        assertThatThrownBy(() -> runOnEachWorker(directory, x -> {
                    if (x == 1) {
                        waitUntil(() -> pidFile.length() > 0);
                        throw new IllegalStateException("first");
                    }
                    try {
                        Files.writeString(
                                pidFile.toPath(), "" + ProcessHandle.current().pid());
                        return new Semaphore(0).tryAcquire(100, TimeUnit.SECONDS);
                    } catch (InterruptedException | IOException e) {
                        interrupted.createNewFile();
                        new Semaphore(0).acquireUninterruptibly();
                        return false;
                    }
                }))
                .hasMessageContaining("first");
        waitUntil(() -> ProcessHandle.of(Long.parseLong(Files.readString(pid))).isEmpty());
        assertThat(interrupted).exists();
    }

    @Test
    void interruptingTheCallerCancelsTheJobAndKeepsTheWorkers(@TempDir Path directory) throws Exception {
        List<Long> before =
                runOnEachWorker(directory, x -> ProcessHandle.current().pid());
        File started = directory.resolve("started").toFile();
        FutureTask<Boolean> caller = new FutureTask<>(() -> {
            assertThatThrownBy(() -> createRange(50, 50).foreach(x -> {
                        started.createNewFile();
                        new CountDownLatch(1).await();
                    }))
                    .hasCauseInstanceOf(InterruptedException.class);
            return Thread.interrupted();
        });
        Thread thread = new Thread(caller);
        thread.start();
        waitUntil(started::exists);
        thread.interrupt();
        assertThat(caller.get()).isTrue();
        assertThat(runOnEachWorker(directory, x -> ProcessHandle.current().pid()))
                .hasSameElementsAs(before);
    }

    @Test
    void interruptedTaskThreadKeepsItsWorkerConnected(@TempDir Path directory) throws IOException {
        List<Long> pids =
                runOnEachWorker(directory, x -> ProcessHandle.current().pid());
        assertThat(runOnEachWorker(directory, x -> {
                    Thread.currentThread().interrupt();
                    ClassLoader loader = Thread.currentThread().getContextClassLoader();
                    assertThatThrownBy(() -> loader.loadClass("no.such.Type"))
                            .isInstanceOf(ClassNotFoundException.class);
                    return Thread.interrupted();
                }))
                .containsOnly(true);
        assertThat(createRange(1, 1)
                        .mapPartitions(_ -> {
                            Thread.currentThread().interrupt();
                            return Collections.emptyIterator();
                        })
                        .collect())
                .isEmpty();
        assertThat(runOnEachWorker(directory, x -> ProcessHandle.current().pid()))
                .hasSameElementsAs(pids);
    }

    @Test
    void aWorkerCannotStartAClusterOfItsOwn() {
        assertThatThrownBy(() -> createRange(1, 1).foreach(x -> Cluster.local(1).close()))
                .hasMessageContaining("static field");
    }
}
