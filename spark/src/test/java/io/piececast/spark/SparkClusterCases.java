package io.piececast.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piececast.examples.tasks.BroadcastFilter;
import io.piececast.examples.tasks.CapturedCounter;
import io.piececast.examples.tasks.FailingClosure;
import io.piececast.spark.examples.BlockList;
import io.piececast.tasks.Cluster;
import io.piececast.tasks.ClusterContract;
import io.piececast.tasks.Limits;
import io.piececast.tasks.TaskException;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The suite of every engine, and the examples, on Spark. */
class SparkClusterCases extends ClusterContract {
    @Override
    protected Cluster newCluster(Limits limits) {
        return SparkCluster.of(SparkSetup.DEFAULT.context().sc(), limits);
    }

    @Test
    void theExamplesOfTasksRunUnchanged() {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(printed, true, UTF_8);
        BroadcastFilter.run(cluster, out);
        CapturedCounter.run(cluster, out);
        FailingClosure.run(cluster, out);
        assertThat(printed.toString(UTF_8))
                .containsSubsequence(
                        "capitals visited: [Oslo, Lima]",
                        "captured counter: 0",
                        "accumulator: 6",
                        "Task not serializable",
                        "[Hello, Lima, Hello, Oslo]");
    }

    @Test
    void theStreamingExampleFollowsItsBlockList(@TempDir Path directory) throws Exception {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        BlockList.run(SparkSetup.DEFAULT.session(), directory, new PrintStream(printed, true, UTF_8));
        assertThat(printed.toString(UTF_8).lines())
                .containsExactly(
                        "batch 0 lets through [ada, cy]",
                        "batch 1 lets through [ada]",
                        "batch 2 lets through [ada, bob]");
    }

    @Test
    void closingAClusterInterruptsItsTasks(@TempDir Path directory) throws Exception {
        String markerDirectory = directory.toString();
        Cluster secondCluster = newCluster(Limits.defaults());
        CompletableFuture<Throwable> job = CompletableFuture.supplyAsync(
                () -> catchThrowable(() -> secondCluster
                        .parallelize(List.of(1), 1)
                        .foreach(n -> {
                            try {
                                Files.createFile(Path.of(markerDirectory, "started"));
                                new CountDownLatch(1).await();
                            } catch (InterruptedException e) {
                                Files.createFile(Path.of(markerDirectory, "interrupted"));
                            }
                        })),
                task -> new Thread(task).start());
        waitUntil(() -> Files.exists(directory.resolve("started")));
        secondCluster.close();
        assertThat(job.get()).isInstanceOf(TaskException.class).hasMessageContaining("closed");
        waitUntil(() -> Files.exists(directory.resolve("interrupted")));
    }
}
