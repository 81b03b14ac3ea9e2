package io.piececast.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piececast.Broadcast;
import io.piececast.BroadcastDestroyedException;
import io.piececast.SerializationException;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a {@link Cluster} does on every engine. An engine's test extends this. Its workers must be on this machine, have
 * this class on their class path, and run two tasks or more at once.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ClusterContract {
    private static final Limits LIMITS = Limits.defaults().withResult(1 << 20).withClosure(64 << 10);

    protected Cluster cluster;

    /** Starts the one cluster that the tests share. */
    protected abstract Cluster newCluster(Limits limits) throws Exception;

    @BeforeAll
    void startCluster() throws Exception {
        cluster = newCluster(LIMITS);
    }

    @AfterAll
    void closeCluster() {
        cluster.close();
    }

    /** Returns 1 to {@code last}. */
    protected Dataset<Integer> createRange(int last, int partitions) {
        return cluster.parallelize(IntStream.rangeClosed(1, last).boxed().toList(), partitions);
    }

    /** Waits for a condition that gives no signal. The test's timeout bounds it. */
    public static void waitUntil(Callable<Boolean> condition) throws Exception {
        while (!condition.call()) {
            Thread.sleep(10);
        }
    }

    @Test
    void deepGraphsAreSupportedInPartitionsClosuresAndResults() {
        Object[] chain = {};
        for (int depth = 0; depth < 20_000; depth++) {
            chain = new Object[] {chain};
        }
        Object[] captured = chain;

        List<Object[]> results = cluster.parallelize(List.<Object[]>of(new Object[0], chain, chain, chain, chain), 1)
                .map(element -> new Object[] {element, captured})
                .collect();

        assertThat(results.stream().map(result -> measureDepth(result[0])).toList())
                .containsExactly(0, 20_000, 20_000, 20_000, 20_000);
        assertThat(measureDepth(results.getLast()[1])).isEqualTo(20_000);
    }

    private static int measureDepth(Object chain) {
        int depth = 0;
        for (Object[] connection = (Object[]) chain; connection.length > 0; connection = (Object[]) connection[0]) {
            depth++;
        }
        return depth;
    }

    @Test
    void randomPipelinesAgreeWithStreams() {
        SplittableRandom random = new SplittableRandom(4);
        for (int round = 0; round < 12; round++) {
            List<Integer> expected =
                    random.ints(random.nextInt(40), -50, 50).boxed().toList();
            Dataset<Integer> data = cluster.parallelize(expected, 1 + random.nextInt(5));
            for (int steps = random.nextInt(5); steps > 0; steps--) {
                int k = 2 + random.nextInt(3);
                Stream<Integer> stream = expected.stream();
                switch (random.nextInt(3)) {
                    case 0 -> {
                        data = data.map(x -> x * k + 1);
                        stream = stream.map(x -> x * k + 1);
                    }
                    case 1 -> {
                        data = data.filter(x -> x % k != 0);
                        stream = stream.filter(x -> x % k != 0);
                    }
                    default -> {
                        data = data.flatMap(x -> Collections.nCopies(Math.floorMod(x, k), x));
                        stream = stream.flatMap(x -> Collections.nCopies(Math.floorMod(x, k), x).stream());
                    }
                }
                expected = stream.toList();
            }
            int n = random.nextInt(20);
            assertThat(data.collect()).as("round %d", round).isEqualTo(expected);
            assertThat(data.count()).isEqualTo(expected.size());
            assertThat(data.take(n)).isEqualTo(expected.stream().limit(n).toList());
            assertThat(data.top(n))
                    .isEqualTo(expected.stream()
                            .sorted(Comparator.reverseOrder())
                            .limit(n)
                            .toList());
        }
    }

    @Test
    void reduceKeepsOrderAndSkipsEmptyPartitions() {
        assertThat(createRange(3, 7).map(String::valueOf).reduce(String::concat))
                .isEqualTo("123");
        assertThatThrownBy(() -> createRange(0, 2).reduce(Integer::sum)).isInstanceOf(NoSuchElementException.class);
    }

    @Test
    void topTakesAnOrderAndAnyCount() {
        assertThat(createRange(9, 3).top(2, (a, b) -> b - a)).containsExactly(1, 2);
        assertThat(createRange(3, 2).top(Integer.MAX_VALUE, Comparator.reverseOrder()))
                .containsExactly(1, 2, 3);
    }

    @Test
    void nullElementsAreSupported() {
        Dataset<String> data = cluster.parallelize(Arrays.asList(null, "a", null), 2);
        assertThat(data.map(x -> x).filter(x -> true).collect()).containsExactly(null, "a", null);
        assertThat(data.take(1)).containsExactly((String) null);
        assertThat(data.reduce((a, b) -> b)).isNull();
    }

    @Test
    void partitionClosuresSeeEachWholePartitionOnce() {
        CollectionAccumulator<Boolean> filled = cluster.collectionAccumulator("filled");
        createRange(1, 3).foreachPartition(part -> filled.add(part.hasNext()));
        assertThat(filled.value()).containsExactly(false, false, true);
        assertThat(createRange(5, 2)
                        .mapPartitions(part -> {
                            List<Integer> all = new ArrayList<>();
                            part.forEachRemaining(all::add);
                            return List.of(all).iterator();
                        })
                        .collect())
                .containsExactly(List.of(1, 2), List.of(3, 4, 5));
    }

    @Test
    void eachTaskRunsItsOwnCopyOfAClosure() {
        int[] counter = {0};
        assertThat(createRange(8, 4).map(x -> ++counter[0]).collect()).containsExactly(1, 2, 1, 2, 1, 2, 1, 2);
        createRange(4, 2).reduce((a, b) -> counter[0]++);
        assertThat(counter[0]).isZero();
    }

    @Test
    void closuresAndElementsAreSnapshots() {
        int[] element = {1};
        int[] captured = {10};
        Dataset<Integer> sums = cluster.parallelize(List.of(element), 1).map(x -> x[0] + captured[0]);
        element[0] = captured[0] = 0;
        assertThat(sums.collect()).containsExactly(11);
    }

    interface Greeter {
        String greet();
    }

    @Test
    void proxiesAndPrimitiveTypesAreSerialized() {
        Greeter greeter = (Greeter) Proxy.newProxyInstance(
                Greeter.class.getClassLoader(), new Class<?>[] {Greeter.class}, (InvocationHandler & Serializable)
                        (proxy, method, arguments) -> "hello ");
        assertThat(cluster.parallelize(List.of(int.class), 1)
                        .map(type -> greeter.greet() + type)
                        .collect())
                .containsExactly("hello int");
    }

    record Session(Thread owner) implements Serializable {}

    @Test
    void anUnserializableClosureFailsAtOnceWithItsPath() {
        Session session = new Session(Thread.currentThread());
        assertThatThrownBy(() -> createRange(1, 1).map(x -> session.toString()))
                .isInstanceOf(SerializationException.class)
                .message()
                .containsSubsequence(
                        "Task not serializable",
                        "(ClusterContract.java:",
                        "variable session",
                        "field owner",
                        "transient");
    }

    @Test
    void clustersAndDataSetsStayOnTheDriver() {
        Cluster captured = cluster;
        Dataset<Integer> data = createRange(1, 1);
        assertThatThrownBy(() -> data.foreach(x -> captured.broadcast(x))).hasMessageContaining("stays on the driver");
        assertThatThrownBy(() -> data.map(x -> data.count())).hasMessageContaining("collect()");
        assertThatThrownBy(() -> cluster.broadcast(data))
                .isInstanceOf(SerializationException.class)
                .hasMessageContaining("collect()");
    }

    @Test
    void unserializableElementsAndResultsAreNamed() {
        assertThatThrownBy(() -> cluster.parallelize(List.of(1, 2, 3, Optional.empty()), 2))
                .isInstanceOf(SerializationException.class)
                .hasMessageContaining("element [3]");
        assertThatThrownBy(() -> createRange(1, 1)
                        .map(x -> new Session(Thread.currentThread()))
                        .collect())
                .isInstanceOf(TaskException.class)
                .hasMessageContainingAll("task's result", "field owner");
    }

    @Test
    void aLargeClosureIsBroadcastWithAWarningAndIsStillACopy() {
        List<String> warnings = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger("io.piececast.tasks");
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord record) {
                warnings.add(record.getMessage());
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        logger.addHandler(handler);
        try {
            int[] table = new int[1 << 18];
            LongAccumulator calls = cluster.longAccumulator("calls");
            Dataset<Integer> data = createRange(6, 6).map(x -> {
                calls.add(1);
                return ++table[0];
            });
            assertThat(data.collect()).containsOnly(1).hasSize(6);
            assertThat(calls.value()).isEqualTo(6);
            assertThat(warnings).singleElement().asString().contains("captured variable table", "1MiB", "broadcast()");
            assertThat(data.reduce((a, b) -> a + b + table[0])).isEqualTo(6);
        } finally {
            logger.removeHandler(handler);
        }
    }

    @Test
    void resultAboveTheLimitFailsWithAdvice() {
        Dataset<byte[]> wide = createRange(4, 4).map(x -> new byte[400 << 10]);
        assertThatThrownBy(wide::collect)
                .isInstanceOf(ResultTooLargeException.class)
                .hasMessageContainingAll("1MiB", "take(n)", "top(n)");
        assertThat(wide.take(2)).hasSize(2);

        Dataset<Long> endless = createRange(1, 1)
                .mapPartitions(part -> Stream.iterate(0L, x -> x + 1).iterator());
        assertThatThrownBy(endless::collect).isInstanceOf(ResultTooLargeException.class);
        assertThat(endless.take(2)).containsExactly(0L, 1L);
    }

    @Test
    void topTransfersOnlyNElementsPerPartition() {
        assertThat(createRange(100, 4).map(x -> x + " ".repeat(50_000)).top(1))
                .singleElement()
                .asString()
                .startsWith("99 ");
    }

    @Test
    void takeRunsOnlyWhatItNeeds(@TempDir Path directory) throws IOException {
        String seen = directory.toString();
        Dataset<Integer> even = createRange(30, 10).filter(x -> {
            Files.writeString(Path.of(seen, x.toString()), "");
            return x % 2 == 0;
        });
        assertThat(even.take(0)).isEmpty();
        assertThat(even.take(2)).containsExactly(2, 4);
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("1", "2", "3", "4");
    }

    @Test
    void everyAccumulatorTypeMergesUpdates() {
        LongAccumulator sum = cluster.longAccumulator("sum");
        DoubleAccumulator halves = cluster.doubleAccumulator("halves");
        CollectionAccumulator<Integer> all = cluster.collectionAccumulator("all");
        Accumulator<Set<Integer>> parities = cluster.accumulator("parities", new HashSet<>(), (a, b) -> {
            a.addAll(b);
            return a;
        });
        createRange(3, 2).foreach(x -> {
            sum.add(x);
            halves.add(x / 2.0);
            all.add(x == 2 ? null : x);
            parities.add(Set.of(x % 2));
        });
        assertThat(sum.value()).isEqualTo(6);
        assertThat(halves.value()).isEqualTo(3.0);
        assertThat(all.value()).containsExactly(1, null, 3);
        parities.value().clear();
        assertThat(parities.value()).containsOnly(0, 1);
    }

    @Test
    void eachOperatorCountsOnceHoweverOftenItIsComputed() {
        LongAccumulator calls = cluster.longAccumulator("calls");
        Closures.Mapper<Integer, Integer> counted = x -> {
            calls.add(1);
            return x;
        };
        Dataset<Integer> once = createRange(10, 3).map(counted);
        assertThat(calls.value()).isZero();
        IntStream.range(0, 3).parallel().forEach(action -> once.count());
        assertThat(calls.value()).isEqualTo(10);
        once.map(counted).collect();
        assertThat(calls.value()).isEqualTo(20);
        once.foreach(x -> calls.add(100));
        once.foreach(x -> calls.add(100));
        assertThat(calls.value()).isEqualTo(2020);
    }

    @Test
    void executionWithMoreProgressReplacesAPartialOne() {
        CollectionAccumulator<Integer> seen = cluster.collectionAccumulator("seen");
        Dataset<Integer> data = createRange(8, 2).filter(x -> {
            seen.add(x);
            return true;
        });
        data.take(2);
        assertThat(seen.value()).containsExactly(1, 2);
        data.take(5);
        data.take(1);
        assertThat(seen.value()).containsExactly(1, 2, 3, 4, 5);
        data.mapPartitions(part -> List.of(part.next(), part.next()).iterator()).collect();
        assertThat(seen.value()).containsExactly(1, 2, 3, 4, 5, 6);
        data.count();
        data.take(3);
        assertThat(seen.value()).containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
    }

    @Test
    void aFailedActionAddsNothing(@TempDir Path directory) throws IOException {
        String requiredFile = directory.resolve("required").toString();
        LongAccumulator sum = cluster.longAccumulator("sum");
        Dataset<Long> data = createRange(4, 2).map(x -> {
            sum.add(x);
            return x == 4 ? Files.size(Path.of(requiredFile)) : 0;
        });
        assertThatThrownBy(data::count).hasCauseInstanceOf(NoSuchFileException.class);
        assertThat(sum.value()).isZero();
        Files.createFile(Path.of(requiredFile));
        data.count();
        assertThat(sum.value()).isEqualTo(10);
    }

    @Test
    void updatesFromTaskThreadsAndDriverSideReduceAreCounted() {
        LongAccumulator calls = cluster.longAccumulator("calls");
        createRange(2, 2).foreach(x -> IntStream.range(0, 5000).parallel().forEach(i -> calls.add(1)));
        assertThat(calls.value()).isEqualTo(10_000);
        createRange(10, 3).reduce((a, b) -> {
            calls.add(1);
            return a + b;
        });
        assertThat(calls.value()).isEqualTo(10_009);
    }

    @Test
    void accumulatorRejectsWorkerReadsAndDetachedCopies() {
        LongAccumulator sum = cluster.longAccumulator("sum");
        assertThatThrownBy(() -> createRange(1, 1).map(x -> sum.value()).collect())
                .hasMessageContaining("Only the driver can read accumulator 'sum'");
        Dataset<LongAccumulator> asElements = cluster.parallelize(List.of(sum), 1);
        assertThatThrownBy(() -> asElements.foreach(element -> element.add(1))).hasMessageContaining("would be lost");
        LongAccumulator copy = asElements.collect().get(0);
        assertThatThrownBy(() -> createRange(1, 1).foreach(x -> copy.add(x))).hasMessageContaining("deserialized copy");
    }

    static final class UnserializableException extends RuntimeException {
        final Thread owner = Thread.currentThread();

        UnserializableException() {
            super("not serializable", new IOException("the root"));
        }
    }

    private static int throwFailure(boolean serializable) throws IOException {
        if (serializable) {
            throw new IOException("disk failure");
        }
        throw new UnserializableException();
    }

    @Test
    void aTasksExceptionArrivesWithItsStack() {
        Throwable thrown = catchThrowable(() ->
                createRange(3, 3).map(x -> x == 2 ? throwFailure(true) : x).count());
        assertThat(thrown)
                .isInstanceOf(TaskException.class)
                .hasMessageContainingAll("Partition 1 of count at", "ClusterContract.java", "disk failure")
                .hasCauseExactlyInstanceOf(IOException.class);
        assertThat(thrown.getCause().getStackTrace()[0].getMethodName()).isEqualTo("throwFailure");

        assertThatThrownBy(() -> createRange(1, 1).foreach(x -> throwFailure(false)))
                .hasStackTraceContaining("Caused by: " + UnserializableException.class.getName() + ": not serializable")
                .hasStackTraceContaining(".throwFailure(")
                .hasStackTraceContaining("Caused by: java.io.IOException: the root");
    }

    @Test
    void tasksReadABroadcastUntilItIsDestroyed() {
        Broadcast<List<Integer>> allowed = cluster.broadcast(List.of(2, 5));
        Dataset<Integer> found = createRange(6, 3).filter(x -> allowed.value().contains(x));
        assertThat(found.collect()).containsExactly(2, 5);
        allowed.destroy();
        assertThatThrownBy(found::collect)
                .isInstanceOf(BroadcastDestroyedException.class)
                .hasMessageContaining("tasksReadABroadcastUntilItIsDestroyed");
    }

    @Test
    void invalidArgumentsAreRejected() {
        assertThatThrownBy(() -> createRange(1, 0)).hasMessageContaining("1 partition or more");
        assertThatThrownBy(() -> createRange(1, 1).take(-1)).hasMessageContaining("not -1");
        assertThatThrownBy(() -> createRange(1, 1).flatMap(x -> null).count())
                .hasMessageContaining("flatMap returned null");
    }
}
