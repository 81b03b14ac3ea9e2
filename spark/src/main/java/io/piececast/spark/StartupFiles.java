package io.piececast.spark;

import static io.piececast.spark.SparkInternals.requireMethod;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import java.io.File;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.ReadOnlySparkConf;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkFiles;
import org.apache.spark.executor.IsolatedSessionState;
import org.apache.spark.util.Utils;

/**
 * An executor fetches {@code --files} and {@code --archives} before it loads any plugin. So the driver takes the large ones
 * off those lists, and the executor's plugin fetches them as it starts, with the steps of
 * {@code Executor.updateDependencies}. They are still there before any other plugin starts, and before the first task.
 */
final class StartupFiles {
    private static final String FILES = "spark.app.initial.file.urls";
    private static final String ARCHIVES = "spark.app.initial.archive.urls";
    private static final Splitter LIST_SPLITTER = Splitter.on(',').trimResults().omitEmptyStrings();

    private StartupFiles() {}

    static void requireKnownInternals() throws NoSuchMethodException {
        requireMethod(
                Utils.class,
                "fetchFile",
                String.class,
                File.class,
                ReadOnlySparkConf.class,
                Configuration.class,
                long.class,
                boolean.class,
                boolean.class);
        requireMethod(Utils.class, "unpack", File.class, File.class);
        requireMethod(Utils.class, "deleteRecursively", File.class);
        requireMethod(Utils.class, "createTempDir");
        for (String accessor : List.of("sessions", "currentFiles", "currentArchives")) {
            requireMethod(IsolatedSessionState.class, accessor);
        }
    }

    /** On the driver: removes the large files from the lists in {@code conf}, and returns them for {@link #fetch}. */
    static Map<String, String> defer(SparkConf conf, Predicate<String> isLarge) {
        // Plugins start in the order of this list, and an earlier one may need the files.
        boolean startsFirst =
                LIST_SPLITTER.splitToList(conf.get("spark.plugins", "")).indexOf(PiececastPlugin.class.getName()) == 0;
        Map<String, String> deferredLists = new HashMap<>();
        for (String key : List.of(FILES, ARCHIVES)) {
            List<String> urls = new ArrayList<>(LIST_SPLITTER.splitToList(conf.get(key, "")));
            // A jar may be on the executor's class path, whose loader does not look twice for a missing file.
            List<String> largeUrls = urls.stream()
                    .filter(url -> !url.endsWith(".jar") && isLarge.test(url))
                    .toList();
            if (largeUrls.isEmpty()) {
                continue;
            }
            if (!startsFirst) {
                PluginLog.warn(
                        "--files and --archives use stock Spark, since Piececast is not first in spark.plugins.");
                break;
            }
            deferredLists.put(key, String.join(",", largeUrls));
            urls.removeAll(largeUrls);
            var _ = urls.isEmpty() ? conf.remove(key) : conf.set(key, String.join(",", urls));
        }
        return deferredLists;
    }

    /** On an executor: fetches what {@link #defer} returned. A failure stops the executor, as on stock Spark. */
    static void fetch(SparkConf conf, Map<String, String> deferredLists) {
        for (String url : LIST_SPLITTER.split(deferredLists.getOrDefault(FILES, ""))) {
            var _ = download(url, new File(SparkFiles.getRootDirectory()), conf, true);
            getDefaultSession().currentFiles().put(url, getStartTime(conf));
        }
        for (String url : LIST_SPLITTER.split(deferredLists.getOrDefault(ARCHIVES, ""))) {
            File archive = download(url.replaceFirst("#.*", ""), Utils.createTempDir(), conf, false);
            File destination = new File(
                    SparkFiles.getRootDirectory(),
                    requireNonNullElse(URI.create(url).getFragment(), archive.getName()));
            Utils.deleteRecursively(destination);
            Utils.unpack(archive, destination);
            getDefaultSession().currentArchives().put(url, getStartTime(conf));
        }
    }

    /** Passes no Hadoop configuration, which Spark does not read for a URL of its own file server. */
    private static File download(String url, File directory, SparkConf conf, boolean shouldUntar) {
        return Utils.fetchFile(url, directory, conf, null, getStartTime(conf), true, shouldUntar);
    }

    private static long getStartTime(SparkConf conf) {
        return conf.getLong("spark.app.startTime", 0);
    }

    private static IsolatedSessionState getDefaultSession() {
        return requireNonNull(IsolatedSessionState.sessions().get("default"), "Spark has no default session state");
    }
}
