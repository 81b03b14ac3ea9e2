package io.piececast.spark;

import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.LongSupplier;

/** Turns a job's settings into a manager's. */
final class JobSettings {
    private static final String PREFIX = "spark.piececast.";
    private static final Set<String> DRIVER_ONLY_KEYS =
            Set.of("bind.host", "bind.port", "advertised.host", "advertised.port");
    private static final long MIN_PIECE_BYTES = 1 << 10;
    private static final long MAX_PIECE_BYTES = 64 << 20;
    private static final long MIN_STORE_MEMORY_BYTES = 128 << 20;

    /** A container's default overhead is 10% of the heap, and the JVM needs over half of that. */
    private static final int HEAP_TO_STORE_MEMORY_RATIO = 25;

    /**
     * One JVM of the job.
     *
     * @param host the name by which the others reach it
     * @param localDirectories Spark's local directories, which a job's executors on one host share
     */
    record JvmInfo(boolean isDriver, String host, List<Path> localDirectories, long maxHeapBytes) {}

    private JobSettings() {}

    /** {@code blockSize} supplies the parsed {@code spark.broadcast.blockSize}, and is called only if that is set. */
    static Properties of(Map<String, String> jobConfig, LongSupplier blockSize, JvmInfo jvm) {
        Map<String, String> settings = new HashMap<>();
        if (jvm.isDriver()) {
            settings.put("bind.host", jobConfig.getOrDefault("spark.driver.bindAddress", jvm.host()));
            settings.put("advertised.host", jvm.host());
        } else {
            settings.put("bind.host", jvm.host());
        }
        // YARN gives each executor the directories in another order.
        settings.put("store.dir", Collections.min(jvm.localDirectories()).toString());
        settings.put(
                "store.memory",
                String.valueOf(Math.max(MIN_STORE_MEMORY_BYTES, jvm.maxHeapBytes() / HEAP_TO_STORE_MEMORY_RATIO)));
        if (!getBoolean(jobConfig, "spark.broadcast.compress", true)) {
            settings.put("codec", "none");
        }
        if (jobConfig.containsKey("spark.broadcast.blockSize")) {
            settings.put(
                    "block.size", String.valueOf(Math.clamp(blockSize.getAsLong(), MIN_PIECE_BYTES, MAX_PIECE_BYTES)));
        }
        jobConfig.forEach((key, value) -> {
            String name =
                    key.startsWith(PREFIX) ? key.substring(PREFIX.length()).toLowerCase(Locale.ROOT) : null;
            if (name != null && (jvm.isDriver() || !DRIVER_ONLY_KEYS.contains(name))) {
                settings.put(name, value);
            }
        });
        if (getBoolean(jobConfig, "spark.io.encryption.enabled", false)) {
            settings.put("store.plaintext", "false");
        }
        // One fixed format could not take both the job's values and plain ones.
        settings.put("format", "auto");

        Properties properties = new Properties();
        settings.forEach((name, value) -> properties.setProperty("piececast." + name, value));
        return properties;
    }

    private static boolean getBoolean(Map<String, String> jobConfig, String key, boolean defaultValue) {
        return jobConfig.containsKey(key)
                ? Boolean.parseBoolean(jobConfig.get(key).trim())
                : defaultValue;
    }
}
