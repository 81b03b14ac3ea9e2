package io.piececast.benchmarks.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import com.spotify.sparkey.Sparkey;
import com.spotify.sparkey.SparkeyReader;
import com.spotify.sparkey.SparkeyWriter;
import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.spi.HostFolder;
import io.piececast.table.BroadcastTable;
import io.piececast.table.TableBuilder;
import io.piececast.table.TableChanges;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2ObjectOpenHashMap;
import java.io.File;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * Random lookups for JMH, each of which reads its value. The keys are equal to the stored ones and not the same objects,
 * as in a join. A table is read as a receiver has it, mapped from the store's files.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls setUp.
public class Lookups {
    static final String TABLE = "table";
    static final String CHANGED_TABLE = "changed-table";
    static final String HASH_MAP = "hashmap";
    static final String FASTUTIL = "fastutil";
    static final String SPARKEY = "sparkey";

    private static final int KEY_COUNT = 1 << 21;
    private static final int BATCH_SIZE = 256;
    /** With 1% in each, the overlay is then about as large as it gets. */
    private static final int VERSION_COUNT = 11;

    private interface StringLookup {
        @Nullable
        String get(String key) throws IOException;
    }

    /** Returns 0 for an absent key. */
    private interface LongLookup {
        long get(long key) throws IOException;
    }

    /** One thread's position in the keys. */
    @State(Scope.Thread)
    public static class Position {
        final long[] batchKeys = new long[BATCH_SIZE];
        final long[] batchValues = new long[BATCH_SIZE];
        int nextIndex;

        @Setup
        public void setUp(ThreadParams thread) {
            nextIndex = KEY_COUNT / thread.getThreadCount() * thread.getThreadIndex() & -BATCH_SIZE;
        }

        int advance(int count) {
            int index = nextIndex;
            nextIndex = (index + count) & (KEY_COUNT - 1);
            return index;
        }
    }

    @Param({"string", "long"})
    public String keys;

    /** The name of a {@link LookupData}. */
    @Param("BASE")
    public String data;

    @Param({TABLE, HASH_MAP, FASTUTIL})
    public String structure;

    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private LookupData entries;
    private String[] strings;
    private long[] longs;
    private @Nullable StringLookup stringLookup;
    private LongLookup longLookup;
    private @Nullable BroadcastTable<String, String> stringTable;
    private BroadcastTable<Long, Long> longTable;

    @Setup
    public void setUp() throws IOException {
        entries = LookupData.valueOf(data);
        int[] indexes =
                new SplittableRandom(2).ints(KEY_COUNT, 0, entries.indexBound).toArray();
        if (keys.equals("string")) {
            strings = IntStream.of(indexes).mapToObj(entries::createStringKey).toArray(String[]::new);
            stringLookup = createStringLookup();
        } else {
            longs = IntStream.of(indexes).mapToLong(entries::createLongKey).toArray();
            longLookup = createLongLookup();
        }
        for (int i = 0; i < KEY_COUNT; i += 1_001) {
            boolean isPresent = indexes[i] < entries.entryCount;
            boolean isCorrect = stringLookup != null
                    ? Objects.equals(
                            stringLookup.get(strings[i]), isPresent ? entries.createStringValue(indexes[i]) : null)
                    : longLookup.get(longs[i]) == (isPresent ? ~longs[i] : 0);
            if (!isCorrect) {
                throw new IllegalStateException(structure + " gave a wrong value for entry " + indexes[i]);
            }
        }
        System.gc();
    }

    @Benchmark
    public long lookUp(Position position) throws IOException {
        int index = position.advance(1);
        StringLookup lookup = stringLookup;
        return lookup != null ? readLastChar(lookup.get(strings[index])) : longLookup.get(longs[index]);
    }

    /** For a table only. */
    @Benchmark
    @OperationsPerInvocation(BATCH_SIZE)
    public long getAll(Position position) {
        int start = position.advance(BATCH_SIZE);
        long sum = 0;
        if (stringTable != null) {
            for (String value : stringTable.getAll(Arrays.asList(strings).subList(start, start + BATCH_SIZE))) {
                sum += readLastChar(value);
            }
        } else {
            System.arraycopy(longs, start, position.batchKeys, 0, BATCH_SIZE);
            longTable.getAll(position.batchKeys, position.batchValues, 0);
            for (long value : position.batchValues) {
                sum += value;
            }
        }
        return sum;
    }

    @TearDown
    public void tearDown() throws Exception {
        for (AutoCloseable each : resources) {
            each.close();
        }
    }

    private static int readLastChar(@Nullable String value) {
        return value == null ? 0 : value.charAt(value.length() - 1);
    }

    private StringLookup createStringLookup() throws IOException {
        IntFunction<String> keyAt = entries::createStringKey;
        IntFunction<String> valueAt = entries::createStringValue;
        return switch (structure) {
            case HASH_MAP -> fill(new HashMap<>(), keyAt, valueAt)::get;
            case FASTUTIL -> fill(new Object2ObjectOpenHashMap<>(), keyAt, valueAt)::get;
            case SPARKEY -> createSparkey(keyAt, valueAt, text -> text.getBytes(UTF_8))::getAsString;
            default -> {
                stringTable = createTable(String.class, keyAt, valueAt);
                yield stringTable::get;
            }
        };
    }

    private LongLookup createLongLookup() throws IOException {
        IntFunction<Long> keyAt = entries::createLongKey;
        IntFunction<Long> valueAt = index -> ~entries.createLongKey(index);
        return switch (structure) {
            case HASH_MAP -> {
                Map<Long, Long> map = fill(new HashMap<>(), keyAt, valueAt);
                yield key -> {
                    Long value = map.get(key);
                    return value == null ? 0 : value;
                };
            }
            case FASTUTIL -> {
                Long2LongOpenHashMap map = new Long2LongOpenHashMap();
                fill(map, keyAt, valueAt);
                yield key -> map.get(key);
            }
            case SPARKEY -> {
                SparkeyReader reader = createSparkey(keyAt, valueAt, Longs::toByteArray);
                yield key -> {
                    byte[] value = reader.getAsByteArray(Longs.toByteArray(key));
                    return value == null ? 0 : Longs.fromByteArray(value);
                };
            }
            default -> {
                BroadcastTable<Long, Long> table = createTable(Long.class, keyAt, valueAt);
                longTable = table;
                yield key -> table.getLong(key, 0);
            }
        };
    }

    private <T> Map<T, T> fill(Map<T, T> map, IntFunction<T> keyAt, IntFunction<T> valueAt) {
        for (int i = 0; i < entries.entryCount; i++) {
            map.put(keyAt.apply(i), valueAt.apply(i));
        }
        return map;
    }

    private <T> BroadcastTable<T, T> createTable(Class<T> type, IntFunction<T> keyAt, IntFunction<T> valueAt) {
        BroadcastManager manager = BroadcastManager.open();
        resources.push(manager);
        TableBuilder<T, T> builder = BroadcastTable.builder(type, type);
        for (int i = 0; i < entries.entryCount; i++) {
            builder.put(keyAt.apply(i), valueAt.apply(i));
        }
        BroadcastTable<T, T> built = builder.build();
        try {
            if (structure.equals(TABLE)) {
                return manager.broadcast(built).value();
            }
            Feed<BroadcastTable<T, T>> feed = manager.feed("lookups");
            long version = feed.publish(built);
            int changeCount = entries.entryCount / 100;
            for (int start = 0; start < VERSION_COUNT * changeCount; start += changeCount) {
                TableChanges<T, T> changes = new TableChanges<>();
                IntStream.range(start, start + changeCount).forEach(i -> changes.put(keyAt.apply(i), valueAt.apply(i)));
                version = feed.publishChange(changes);
            }
            return manager.<BroadcastTable<T, T>>follow(feed.token()).await(version);
        } finally {
            built.release();
        }
    }

    /** Sparkey at its fastest: no compression, and the single-threaded reader. */
    private <T> SparkeyReader createSparkey(IntFunction<T> keyAt, IntFunction<T> valueAt, Function<T, byte[]> encoder)
            throws IOException {
        HostFolder directory = HostFolder.temporary();
        resources.push(directory);
        File file = directory.path().resolve("lookups.spi").toFile();
        try (SparkeyWriter writer = Sparkey.createNew(file)) {
            for (int i = 0; i < entries.entryCount; i++) {
                writer.put(encoder.apply(keyAt.apply(i)), encoder.apply(valueAt.apply(i)));
            }
            writer.flush();
            writer.writeHash();
        }
        SparkeyReader reader = Sparkey.openSingleThreadedReader(file);
        resources.push(reader);
        return reader;
    }
}
