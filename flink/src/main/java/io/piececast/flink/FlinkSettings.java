package io.piececast.flink;

import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastManager;
import io.piececast.ConfigException;
import io.piececast.config.Config;
import io.piececast.runtime.config.ConfigParser;
import io.piececast.runtime.config.ConfigSources;
import io.piececast.runtime.plugin.PluginCatalog;
import io.piececast.spi.PluginKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/** The {@code piececast.*} entries of Flink's configuration. The job's override the TaskManager's. */
final class FlinkSettings {
    static final ConfigOption<Duration> OPEN_TIMEOUT =
            ConfigOptions.key("piececast.flink.open.timeout").durationType().defaultValue(Duration.ofMinutes(5));

    private static final String PREFIX = "piececast.";
    private static final String FLINK_PREFIX = "piececast.flink.";
    private static final String NAME_SUFFIX = ".name";

    // Flink hides, in its logs and its web interface, the value of any key that has "token" in it.
    private static final String TOKEN_PREFIX = "piececast.flink.token.";
    private static final String TOKEN_FILE_PREFIX = "piececast.flink.token-file.";

    private final Configuration taskManager;
    private final List<Map<String, String>> layersByPrecedence;
    private final Map<String, String> merged = new TreeMap<>();

    FlinkSettings(Configuration taskManager, Configuration job) {
        this.taskManager = taskManager;
        this.layersByPrecedence = List.of(extractPiececastEntries(job), extractPiececastEntries(taskManager));
        layersByPrecedence.forEach(layer -> layer.forEach(merged::putIfAbsent));
        List<String> unknown = merged.keySet().stream()
                .filter(key -> key.startsWith(FLINK_PREFIX) && !key.equals(OPEN_TIMEOUT.key()))
                .filter(key -> !key.startsWith(TOKEN_PREFIX) && !key.startsWith(TOKEN_FILE_PREFIX))
                .toList();
        if (!unknown.isEmpty()) {
            throw new ConfigException("Flink's configuration has the unknown keys " + unknown + ". The known ones are "
                    + TOKEN_PREFIX + "NAME, " + TOKEN_FILE_PREFIX + "NAME and " + OPEN_TIMEOUT.key() + ".");
        }
    }

    static FlinkSettings of(StreamingRuntimeContext task) {
        return new FlinkSettings(task.getTaskManagerRuntimeInfo().getConfiguration(), task.getJobConfiguration());
    }

    String getToken(String name) {
        for (Map<String, String> layer : layersByPrecedence) {
            String token = layer.getOrDefault(TOKEN_PREFIX + name, "");
            String file = layer.getOrDefault(TOKEN_FILE_PREFIX + name, "");
            if (!token.isEmpty() && !file.isEmpty()) {
                throw new ConfigException("Both " + TOKEN_PREFIX + name + " and " + TOKEN_FILE_PREFIX + name
                        + " are set. Keep one, or give the other an empty value.");
            } else if (!token.isEmpty()) {
                return TokenValidator.checkFeedToken(token, TOKEN_PREFIX + name);
            } else if (!file.isEmpty()) {
                return TokenValidator.readTokenFile(file, TOKEN_FILE_PREFIX + name);
            }
        }
        List<String> others = merged.keySet().stream()
                .filter(key -> key.startsWith(TOKEN_PREFIX) || key.startsWith(TOKEN_FILE_PREFIX))
                .toList();
        throw new ConfigException("The side input '" + name + "' has no token. Set " + TOKEN_PREFIX + name + " or "
                + TOKEN_FILE_PREFIX + name + " in the configuration of the job or of the TaskManagers."
                + (others.isEmpty() ? "" : " These are set: " + String.join(", ", others) + "."));
    }

    Duration getOpenTimeout() {
        String problem = OPEN_TIMEOUT.key() + "=" + merged.get(OPEN_TIMEOUT.key())
                + ": expected a time of 1 s or more, such as 30 s or 5 min.";
        Duration timeout;
        try {
            timeout = Configuration.fromMap(merged).get(OPEN_TIMEOUT);
        } catch (IllegalArgumentException e) {
            throw new ConfigException(problem, e);
        }
        // Flink takes a bare number for milliseconds, which nobody means here.
        if (timeout.toSeconds() < 1) {
            throw new ConfigException(problem);
        }
        return timeout;
    }

    /** Returns a manager's builder with these settings, and with defaults that fit a TaskManager. */
    BroadcastManager.Builder createManagerBuilder(ClassLoader loader) {
        BroadcastManager.Builder builder = BroadcastManager.builder().classLoader(loader);
        Config process = ConfigParser.parse(
                PluginCatalog.discover(loader, List.of()).keys(), ConfigSources.ofProcess(null, loader), problem -> {});
        Map<String, String> defaults = computeDefaults();
        process.keys().stream()
                .filter(key -> defaults.containsKey(key.name()) && !process.isSet(key))
                .forEach(key -> builder.set(key.name(), requireNonNull(defaults.get(key.name()))));
        merged.forEach((key, value) -> {
            if (!key.startsWith(FLINK_PREFIX) && !value.isEmpty()) {
                builder.set(key, value);
            }
        });
        return builder;
    }

    /** Flink budgets all of a TaskManager's direct memory, so the store uses only the task off-heap share. */
    private Map<String, String> computeDefaults() {
        long offHeapBytes =
                taskManager.get(TaskManagerOptions.TASK_OFF_HEAP_MEMORY).getBytes();
        // A local environment claims a terabyte, and leaves the JVM's limit at the heap's size.
        long storeMemoryBytes = Math.min(offHeapBytes, Runtime.getRuntime().maxMemory()) / 2;
        return Map.of(
                "piececast.store.memory",
                String.valueOf(storeMemoryBytes),
                "piececast.store.dir",
                ConfigurationUtils.parseTempDirectories(taskManager)[0]);
    }

    private static Map<String, String> extractPiececastEntries(Configuration flink) {
        Map<String, String> entries = new HashMap<>();
        for (String key : flink.keySet()) {
            if (key.startsWith(PREFIX)) {
                String text = flink.getString(key, "").strip();
                boolean yamlList = text.startsWith("[") && !text.contains(":");
                entries.put(
                        key,
                        yamlList
                                ? String.join(
                                        ",",
                                        flink.get(ConfigOptions.key(key)
                                                .stringType()
                                                .asList()
                                                .noDefaultValue()))
                                : text);
            }
        }
        translatePluginKeys(entries);
        return entries;
    }

    /**
     * Flink nests keys when it writes YAML, so a value for piececast.store silently replaces piececast.store.plaintext.
     * The dropped key cannot be detected afterwards, so the prefix form is rejected even where it appears alone.
     */
    private static void translatePluginKeys(Map<String, String> entries) {
        List<String> problems = new ArrayList<>();
        for (PluginKind<?> kind : PluginKind.values()) {
            String key = kind.key().name();
            if (entries.containsKey(key)) {
                problems.add(key + " (Flink's configuration): rename it to " + key + NAME_SUFFIX
                        + ". Flink's YAML writer drops every " + key + ".* key when " + key + " has a value");
            }
            String pluginName = entries.remove(key + NAME_SUFFIX);
            if (pluginName != null) {
                entries.put(key, pluginName);
            }
        }
        if (!problems.isEmpty()) {
            throw new ConfigException(problems);
        }
    }
}
