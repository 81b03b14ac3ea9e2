package io.piececast.spark;

import static io.piececast.tasks.ClusterContract.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.table.BroadcastTable;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.TorrentBroadcast;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.metrics.source.Source;
import org.apache.spark.storage.BroadcastBlockId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import scala.Option;
import scala.reflect.ClassTag$;

/** The guarantees of stock broadcast, under the default settings. */
class DefaultSettingsCases extends PluginCases {
    private static final int LARGE_VALUE_BYTES = 2 << 20;
    private static final Map<String, WeakReference<Object>> WEAK_VALUES = new ConcurrentHashMap<>();
    private static volatile Thread taskThread;
    private static volatile org.apache.spark.broadcast.Broadcast<?> readByInitializer;

    DefaultSettingsCases() {
        super(SparkSetup.DEFAULT);
    }

    /** Counts how often it is written, and records whether it was read in a task. */
    static final class SerializationProbe implements Serializable {
        private static final long serialVersionUID = 1;

        final byte[] payload = SampleJob.createRandomBytes(LARGE_VALUE_BYTES);
        transient int writeCount;
        transient boolean readInTask;

        private void writeObject(ObjectOutputStream out) throws IOException {
            writeCount++;
            out.defaultWriteObject();
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            readInTask = TaskContext.get() != null;
        }
    }

    private static long getAccountedBytes(long id) {
        var status = SparkEnv.get().blockManager().getStatus(new BroadcastBlockId(id, ""));
        return status.isDefined() ? status.get().memSize() : 0;
    }

    private static boolean holdsPiecesOf(int size) {
        return BroadcastManager.getDefault().broadcasts().stream()
                .anyMatch(info -> info.size() >= size && info.size() < size + 64);
    }

    private static void awaitRemovedEverywhere(long id, int size) throws Exception {
        waitUntil(() -> getAccountedBytes(id) == 0 && !holdsPiecesOf(size));
        waitUntil(() -> !SparkSetup.DEFAULT
                .collectAnswers(() -> getAccountedBytes(id) > 0 || holdsPiecesOf(size))
                .contains(true));
    }

    @Test
    void smallValuesStayOnStock() {
        int live = BroadcastManager.getDefault().broadcasts().size();
        for (Object small : Arrays.asList(null, "text", new byte[1000], new long[1000], SampleJob.createNames(5000))) {
            assertThat(context.broadcast(small)).isInstanceOf(TorrentBroadcast.class);
        }
        assertThat(BroadcastManager.getDefault().broadcasts()).hasSizeLessThanOrEqualTo(live);
    }

    @Test
    void aLargeValueIsWrittenOnceAndStaysTheDriversOwnObject() {
        SerializationProbe probe = new SerializationProbe();
        var broadcast = context.broadcast(probe);
        assertThat(broadcast).isInstanceOf(PiececastBroadcast.class);
        assertThat(broadcast.value()).isSameAs(probe);
        assertThat(setup.collectAnswers(() -> broadcast.value().readInTask)).containsOnly(true);
        assertThat(probe.writeCount).isOne();
    }

    @Test
    void anExecutorHasOneInstanceWhichSparkAccountsFor() {
        var broadcast = context.broadcast(SampleJob.createRandomBytes(LARGE_VALUE_BYTES));
        SparkSetup.ExecutorQuery<Integer> instance = () -> System.identityHashCode(broadcast.value());
        Map<String, Integer> inFirstJob = setup.queryExecutors(instance);
        assertThat(setup.queryExecutors(instance)).isEqualTo(inFirstJob);
        assertThat(setup.collectAnswers(() -> getAccountedBytes(broadcast.id())))
                .allMatch(size -> size >= LARGE_VALUE_BYTES);
        assertThat(getAccountedBytes(broadcast.id())).isGreaterThanOrEqualTo(LARGE_VALUE_BYTES);
    }

    @Test
    void spilledValueIsCollectedAndReloadedFromSparksDisk() {
        var broadcast = context.broadcast(SampleJob.createRandomBytes(LARGE_VALUE_BYTES));
        long id = broadcast.id();
        setup.queryExecutors(() -> WEAK_VALUES.put("spilled", new WeakReference<>(broadcast.value())) == null);
        assertThat(setup.collectAnswers(() -> {
                    while (getAccountedBytes(id) > 0) {
                        SparkEnv.get()
                                .blockManager()
                                .memoryStore()
                                .evictBlocksToFreeSpace(Option.empty(), 1, MemoryMode.ON_HEAP);
                    }
                    System.gc();
                    return WEAK_VALUES.get("spilled").get() == null;
                }))
                .containsOnly(true);
        SparkSetup.ExecutorQuery<Long> decodes = () -> getCounter(Counter.DECODES);
        Map<String, Long> before = setup.queryExecutors(decodes);
        assertThat(setup.collectAnswers(
                        () -> Arrays.equals(broadcast.value(), SampleJob.createRandomBytes(LARGE_VALUE_BYTES))))
                .containsOnly(true);
        assertThat(setup.queryExecutors(decodes)).isEqualTo(before);
    }

    @Test
    void aSerializedOnlyValueIsNotKeptOnTheDriver() {
        var broadcast = context.sc()
                .broadcastInternal(
                        SampleJob.createRandomBytes(LARGE_VALUE_BYTES),
                        true,
                        ClassTag$.MODULE$.<byte[]>apply(byte[].class));
        WeakReference<byte[]> original = new WeakReference<>(broadcast.value());
        System.gc();
        assertThat(original.get()).isNull();
        assertThat(broadcast.value()).isEqualTo(SampleJob.createRandomBytes(LARGE_VALUE_BYTES));
        assertThat(getAccountedBytes(broadcast.id())).isZero();
    }

    @Test
    void unpersistDropsTheExecutorsCopiesAndTheyFetchAgain() {
        int size = LARGE_VALUE_BYTES + 1000;
        var broadcast = context.broadcast(SampleJob.createRandomBytes(size));
        long id = broadcast.id();
        assertThat(setup.collectAnswers(() -> broadcast.value().length == size && holdsPiecesOf(size)))
                .containsOnly(true);
        broadcast.unpersist(true);
        assertThat(setup.collectAnswers(() -> getAccountedBytes(id) > 0 || holdsPiecesOf(size)))
                .containsOnly(false);
        assertThat(getAccountedBytes(id)).isPositive();
        assertThat(setup.collectAnswers(() -> broadcast.value().length == size && getAccountedBytes(id) > 0))
                .containsOnly(true);
    }

    @Test
    void destroyDropsEveryCopyAndLaterUseReportsTheCallSite() throws Exception {
        int size = LARGE_VALUE_BYTES + 2000;
        var broadcast = context.broadcast(SampleJob.createRandomBytes(size));
        assertThat(setup.collectAnswers(() -> broadcast.value().length)).containsOnly(size);
        broadcast.destroy(true);
        awaitRemovedEverywhere(broadcast.id(), size);
        assertThatThrownBy(broadcast::value)
                .isInstanceOf(SparkException.class)
                .hasMessageContaining("DefaultSettingsCases.java");
        assertThatThrownBy(() -> serializeToString(broadcast)).isInstanceOf(IOException.class);
    }

    private long broadcastAndDropHandle(int size) {
        var broadcast = context.broadcast(SampleJob.createRandomBytes(size));
        assertThat(setup.collectAnswers(() -> broadcast.value().length)).containsOnly(size);
        return broadcast.id();
    }

    @Test
    void aCollectedHandleIsCleanedUp() throws Exception {
        int size = LARGE_VALUE_BYTES + 3000;
        long id = broadcastAndDropHandle(size);
        waitUntil(() -> {
            System.gc();
            return !holdsPiecesOf(size);
        });
        awaitRemovedEverywhere(id, size);
    }

    /** Its first decode in a JVM blocks until it is interrupted, and records whether its task had ended by then. */
    static final class BlockedOnce implements Serializable {
        private static final long serialVersionUID = 1;
        private static final AtomicBoolean IS_FIRST = new AtomicBoolean(true);
        private static volatile boolean stoppedWithinTask;

        final byte[] payload = SampleJob.createRandomBytes(LARGE_VALUE_BYTES);

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            if (IS_FIRST.getAndSet(false)) {
                TaskContext task = TaskContext.get();
                taskThread.interrupt();
                try {
                    var _ = new CountDownLatch(1).await(20, TimeUnit.SECONDS);
                } catch (InterruptedException e) {
                    stoppedWithinTask = !task.isCompleted();
                    throw new IOException(e);
                }
            }
            in.defaultReadObject();
        }
    }

    @Test
    void anInterruptedTaskStopsItsDecodeAndLaterTasksReadTheValue() {
        var broadcast = context.broadcast(new BlockedOnce());

        assertThat(setup.collectAnswers(() -> {
                    taskThread = Thread.currentThread();
                    var _ = catchThrowable(broadcast::value);
                    var _ = Thread.interrupted();
                    return BlockedOnce.stoppedWithinTask;
                }))
                .containsOnly(true);
        assertThat(setup.collectAnswers(
                        () -> Arrays.equals(broadcast.value().payload, SampleJob.createRandomBytes(LARGE_VALUE_BYTES))))
                .containsOnly(true);
        broadcast.destroy(true);
    }

    /** Reads, in its static initializer, a value of its own class, as a Scala object does. */
    static final class ReadByInitializer implements Serializable {
        private static final long serialVersionUID = 1;
        static final Object VALUE = readByInitializer == null ? "" : readByInitializer.value();

        final byte[] payload = SampleJob.createRandomBytes(LARGE_VALUE_BYTES);
    }

    @Test
    void aStaticInitializerReadsAValueOfItsOwnClass() {
        var broadcast = context.broadcast(new ReadByInitializer());

        assertThat(setup.collectAnswers(() -> {
                    readByInitializer = broadcast;
                    return ReadByInitializer.VALUE instanceof ReadByInitializer && TaskContext.get() != null;
                }))
                .containsOnly(true);
    }

    @Test
    void aLostExecutorsReplacementFetchesTheValueAndTheFiles() {
        context.addFile(
                SampleFiles.createFile("late.bin", SampleFiles.LARGE_BYTES).toString());
        var broadcast = context.broadcast(SampleJob.createRandomBytes(LARGE_VALUE_BYTES));
        SparkSetup.ExecutorQuery<Boolean> intact =
                () -> Arrays.equals(broadcast.value(), SampleJob.createRandomBytes(LARGE_VALUE_BYTES));
        Set<String> first = setup.queryExecutors(intact).keySet();
        context.parallelize(List.of(0), 1).foreach(slot -> {
            if (TaskContext.get().attemptNumber() == 0) {
                Runtime.getRuntime().halt(1);
            }
        });
        Map<String, Boolean> later = setup.queryExecutors(intact);
        assertThat(later.keySet()).isNotEqualTo(first);
        assertThat(later.values()).containsOnly(true);
        assertThat(setup.collectAnswers(() -> SampleFiles.isAddedFileIntact("late.bin")
                        && SampleFiles.isAddedFileIntact(StartupProbePlugin.FILE)))
                .containsOnly(true);
    }

    @Test
    void theSerializersOwnExceptionReachesTheJob() {
        assertThatThrownBy(
                        () -> context.broadcast(List.of(SampleJob.createRandomBytes(LARGE_VALUE_BYTES), new Object())))
                .isInstanceOf(NotSerializableException.class)
                .hasMessageContaining("Serialization stack");
    }

    @Test
    void aFetchThatFailsIsAnIoException() {
        int size = LARGE_VALUE_BYTES + 4000;
        var broadcast = context.broadcast(SampleJob.createRandomBytes(size));
        SparkBroadcastService service = SparkBroadcastService.current();
        service.release(broadcast.id(), service.findDescriptor(broadcast.id()).orElseThrow(), true, true);
        assertThat(setup.collectAnswers(
                        () -> catchThrowable(broadcast::value).getClass().getName()))
                .containsOnly("java.io.IOException");
    }

    private static String[] listMappedScratchFiles() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("/scratch/"))
                .map(line -> line.substring(line.indexOf('/')))
                .toArray(String[]::new);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theExecutorsOfAHostMapOneCopyOfATable() {
        Map<Integer, String> names = SampleJob.createNames(40_000);
        BroadcastTable<Integer, String> driverTable = BroadcastTable.copyOf(names);
        var table = context.broadcast(driverTable);
        assertThat(table.value()).isSameAs(driverTable);
        Set<String> earlier = new HashSet<>();
        setup.collectAnswers(DefaultSettingsCases::listMappedScratchFiles)
                .forEach(files -> earlier.addAll(List.of(files)));
        assertThat(setup.collectAnswers(() -> table.value().get(39_999))).containsOnly(names.get(39_999));

        Iterator<String[]> mapped = setup.collectAnswers(DefaultSettingsCases::listMappedScratchFiles)
                .iterator();
        Set<String> shared = new HashSet<>(List.of(mapped.next()));
        shared.retainAll(List.of(mapped.next()));
        shared.removeAll(earlier);
        assertThat(shared).isNotEmpty();
        assertThat(setup.collectAnswers(() -> getAccountedBytes(table.id()))).containsOnly(0L);
        table.unpersist(true);
        assertThat(setup.collectAnswers(() -> table.value().get(7))).containsOnly(names.get(7));
    }

    @Test
    void aHandleToAFileWorksInAClosure(@TempDir Path directory) throws IOException {
        Path source = Files.writeString(directory.resolve("model.txt"), "weights");
        Broadcast<Path> file = BroadcastManager.getDefault().broadcastFile(source);
        Files.delete(source);
        assertThat(setup.collectAnswers(() -> Files.readString(file.value()))).containsOnly("weights");
    }

    private static long getMetric(String name) {
        Source source = SparkEnv.get()
                .metricsSystem()
                .getSourcesByName("plugin." + PiececastPlugin.class.getName())
                .head();
        return (Long) source.metricRegistry().getGauges().get(name).getValue();
    }

    @Test
    void countersAreAmongSparksMetricsAndEachFetchIsLogged() throws Exception {
        var broadcast = context.broadcast(SampleJob.createRandomBytes(LARGE_VALUE_BYTES));
        long id = broadcast.id();
        setup.queryExecutors(() -> broadcast.value().length);
        assertThat(getMetric("bytesSent")).isGreaterThanOrEqualTo(LARGE_VALUE_BYTES);
        assertThat(setup.collectAnswers(() -> getMetric("decodes"))).allMatch(decodes -> decodes > 0);

        Pattern line = Pattern.compile("INFO io.piececast.spark: Piececast: Broadcast " + id
                + ": fetched 2(\\.0+)?MiB in \\d+ ms: .* from the origin, .* from peers, .* from this host");
        SparkSetup.ExecutorQuery<Long> lines = () ->
                line.matcher(Files.readString(Path.of("stderr"))).results().count();
        waitUntil(() -> !setup.collectAnswers(lines).contains(0L));
        assertThat(setup.collectAnswers(lines)).containsOnly(1L);
        assertThat(Files.readString(Path.of("driver.log"))).contains("Broadcast " + id + ": published 2");
    }

    /** Shows that the searches of {@link HardenedCases} can find what they look for. */
    @Test
    void withoutEncryptionTablesAndTokensArePlaintext() throws IOException {
        assertThat(isTablePlaintextOnDisk()).isTrue();
        assertThat(serializeToString(context.broadcast(SampleJob.createRandomBytes(LARGE_VALUE_BYTES))))
                .contains("pc1_");
    }
}
