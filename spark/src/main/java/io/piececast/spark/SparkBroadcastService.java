package io.piececast.spark;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.MapMaker;
import com.google.common.math.LongMath;
import io.piececast.Broadcast;
import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastException;
import io.piececast.BroadcastInfo;
import io.piececast.BroadcastManager;
import io.piececast.ConfigException;
import io.piececast.Lifetime;
import io.piececast.SerializationException;
import io.piececast.StoreFullException;
import io.piececast.runtime.concurrent.CallerLocks;
import io.piececast.table.BroadcastMultiTable;
import io.piececast.table.BroadcastTable;
import java.lang.StackWalker.StackFrame;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.plugin.PluginContext;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.reflect.ClassTag;

/** Piececast in one JVM of one Spark context: publishes, reads and releases values by Spark's ids. Thread-safe. */
final class SparkBroadcastService implements AutoCloseable {
    private static final AtomicReference<@Nullable SparkBroadcastService> CURRENT = new AtomicReference<>();

    /** {@code table} keeps the driver's table reachable, since no Spark block refers to it. */
    private record PublishedEntry(
            SparkBroadcastDescriptor descriptor, @Nullable Object table) {}

    private final boolean isDriver;
    private final BlockManagerAdapter blockManager;
    private final TokenCipher tokenCipher;
    private final BroadcastManager manager;
    private final long minSize;
    private final TransferLog log;
    private final TransferReporter reporter;
    private final TransferStatistics statistics = new TransferStatistics();
    private final Map<Long, PublishedEntry> published = new ConcurrentHashMap<>();
    private final Map<Long, ReadingTask> readers = new ConcurrentHashMap<>();

    /** Keeps one instance per broadcast while it is reachable, even after Spark has spilled its block. */
    private final Map<Long, Object> instances = new MapMaker().weakValues().makeMap();

    private final LoadingCache<Long, ReentrantLock> locks =
            CacheBuilder.newBuilder().weakValues().build(CacheLoader.from(() -> new ReentrantLock()));

    private SparkBroadcastService(SparkEnv env, PluginContext plugin, Properties settings, boolean isDriver) {
        this.isDriver = isDriver;
        this.blockManager = new BlockManagerAdapter(env.blockManager());
        this.tokenCipher = new TokenCipher(env.securityManager().getSecretKey());
        this.manager = BroadcastManager.builder()
                .classLoader(SparkBroadcastService.class.getClassLoader())
                .properties(settings)
                .plugin(JobFormat.createProvider(env.serializer(), readers))
                .plugin(AddedFileFormat.createProvider())
                .openAsDefault();
        this.minSize = manager.config().get(JobFormat.MIN_SIZE);
        this.log = new TransferLog(minSize);
        this.reporter = new TransferReporter(plugin, !isDriver && plugin.conf().getBoolean("spark.ui.enabled", true));
        manager.addListener(log);
        manager.addListener(isDriver ? statistics : reporter);
    }

    /** @throws ConfigException if the job's settings are wrong */
    static SparkBroadcastService open(PluginContext plugin, boolean isDriver) {
        SparkEnv env = SparkEnv.get();
        SparkConf conf = plugin.conf();
        Map<String, String> jobConfig = Stream.of(conf.getAll()).collect(Collectors.toMap(Tuple2::_1, Tuple2::_2));
        // Each block manager creates its own subdirectory in each configured directory.
        List<Path> directories = Stream.of(env.blockManager().diskBlockManager().localDirs())
                .map(directory ->
                        directory.toPath().toAbsolutePath().resolve("..").normalize())
                .toList();
        // Not plugin.hostname(), which throws on an executor.
        String host = isDriver
                ? conf.get("spark.driver.host")
                : env.blockManager().blockManagerId().host();
        JobSettings.JvmInfo jvm = new JobSettings.JvmInfo(
                isDriver, host, directories, Runtime.getRuntime().maxMemory());
        Properties settings = JobSettings.of(jobConfig, () -> conf.getSizeAsKb("spark.broadcast.blockSize") << 10, jvm);
        PluginLog.info("Starting Piececast, with its store in " + settings.getProperty("piececast.store.dir"));
        SparkBroadcastService service = new SparkBroadcastService(env, plugin, settings, isDriver);
        CURRENT.set(service);
        return service;
    }

    static SparkBroadcastService current() {
        SparkBroadcastService service = CURRENT.get();
        if (service == null) {
            throw new BroadcastException("Piececast's Spark plugin is not running in this JVM. Start the context with"
                    + " spark.plugins=" + PiececastPlugin.class.getName() + ", and do not stop it before this call.");
        }
        return service;
    }

    static boolean isTable(@Nullable Object value) {
        return value instanceof BroadcastTable || value instanceof BroadcastMultiTable;
    }

    BroadcastManager manager() {
        return manager;
    }

    long minSize() {
        return minSize;
    }

    TransferStatistics statistics() {
        return statistics;
    }

    SparkBroadcastDescriptor createDescriptor(Broadcast<?> handle, BroadcastInfo info, boolean isTable) {
        return new SparkBroadcastDescriptor(
                tokenCipher.encrypt(handle.token()), info.id().toString(), isTable);
    }

    /** Returns empty, with nothing stored, if the value should use stock Spark instead. */
    <T> Optional<SparkBroadcastDescriptor> publish(T value, long id, boolean serializedOnly, ClassTag<T> tag) {
        long startNanos = System.nanoTime();
        boolean isTable = isTable(value);
        Optional<Broadcast<Object>> created;
        try {
            created = manager.broadcastIfAtLeast(
                    isTable ? 0 : LongMath.saturatedAdd(minSize, JobFormat.HEADER_BYTES),
                    isTable ? value : new JobFormat.SparkValue<>(id, value, tag),
                    Lifetime.UNTIL_DESTROYED,
                    "Spark's broadcast " + id);
        } catch (StoreFullException e) {
            if (isTable) {
                throw e;
            }
            PluginLog.warn("Broadcast " + id + " falls back to stock Spark: " + e.getMessage());
            return Optional.empty();
        } catch (SerializationException e) {
            // The job gets what its own serializer threw, as on stock Spark.
            throw isTable || e.getCause() == null ? e : Unchecked.rethrow(e.getCause());
        }
        if (created.isEmpty()) {
            return Optional.empty();
        }
        Broadcast<Object> handle = created.get();
        try {
            BroadcastInfo info = handle.info().orElseThrow();
            if (!isTable && !serializedOnly) {
                blockManager.put(id, value, tag);
            }
            blockManager.putPlaceholderPiece(id);
            SparkBroadcastDescriptor descriptor = createDescriptor(handle, info, isTable);
            instances.put(id, value);
            published.put(id, new PublishedEntry(descriptor, isTable ? value : null));
            statistics.setDescription(info.id(), describeValue(value));
            TransferLog.logPublished("Broadcast " + id, info, System.nanoTime() - startNanos);
            return Optional.of(descriptor);
        } catch (Throwable e) {
            handle.destroy();
            blockManager.remove(id);
            throw e;
        }
    }

    @SuppressWarnings("unchecked") // The id and the tag come from one handle.
    <T> T read(long id, SparkBroadcastDescriptor descriptor, boolean serializedOnly, ClassTag<T> tag)
            throws InterruptedException {
        ReentrantLock lock = locks.getUnchecked(id);
        if (!lock.tryLock()) {
            if (CallerLocks.isInStaticInitializer()) {
                // The lock's owner may be waiting for this initializer. It gets the same instance, and stores it.
                return (T) fetch(id, descriptor, tag);
            }
            lock.lockInterruptibly();
        }
        try {
            Object value = instances.get(id);
            // On an executor an instance can outlast an unpersist, and must then not be used uncounted.
            if (value != null && (isDriver || blockManager.contains(id))) {
                return (T) value;
            }
            value = descriptor.isTable ? null : blockManager.get(id);
            if (value == null) {
                value = fetch(id, descriptor, tag);
                if (!descriptor.isTable && !(isDriver && serializedOnly)) {
                    blockManager.put(id, (T) value, tag);
                }
            }
            instances.put(id, value);
            return (T) value;
        } finally {
            lock.unlock();
        }
    }

    /** Returns the descriptor of a live broadcast that this JVM published. */
    Optional<SparkBroadcastDescriptor> findDescriptor(long id) {
        return Optional.ofNullable(published.get(id)).map(PublishedEntry::descriptor);
    }

    /** Drops Piececast's copies. Spark's blocks are the caller's to remove. */
    void release(long id, SparkBroadcastDescriptor descriptor, boolean destroy, boolean blocking) {
        try {
            if (destroy) {
                published.remove(id);
                instances.remove(id);
                resolve(descriptor).destroy(blocking);
            } else {
                resolve(descriptor).unpersist(blocking);
            }
        } catch (BroadcastDestroyedException e) {
            // Already destroyed through another copy of Spark's handle, which stock Spark allows.
        }
    }

    @Override
    public void close() {
        CURRENT.compareAndSet(this, null);
        published.clear();
        manager.close();
    }

    /** The handle is dropped at once, since it would hold the value on the heap. */
    private Object fetch(long id, SparkBroadcastDescriptor descriptor, ClassTag<?> tag) {
        Runnable onEnd = trackRead(descriptor, "Broadcast " + id);
        Object value = ReadingTask.read(readers, id, resolve(descriptor), tag);
        onEnd.run();
        return value;
    }

    /** Returns the value's type, and the caller of Spark's API if this thread has one. */
    private static String describeValue(Object value) {
        Predicate<StackFrame> isEngine = frame ->
                Stream.of("org.apache.spark.", "scala.", "java.", "py4j.").anyMatch(frame.getClassName()::startsWith);
        return value.getClass().getTypeName()
                + StackWalker.getInstance()
                        .walk(frames -> frames.dropWhile(isEngine.negate())
                                .dropWhile(isEngine)
                                .findFirst())
                        .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                        .orElse("");
    }

    /** Logs the next fetch under {@code name}. The returned action reports the time until it runs as that of the read. */
    Runnable trackRead(SparkBroadcastDescriptor descriptor, String name) {
        long startNanos = System.nanoTime();
        log.registerName(descriptor, name);
        return () -> reporter.reportRead(descriptor.broadcastId, System.nanoTime() - startNanos);
    }

    Broadcast<Object> resolve(SparkBroadcastDescriptor descriptor) {
        return manager.resolve(tokenCipher.decrypt(descriptor.encryptedToken));
    }
}
