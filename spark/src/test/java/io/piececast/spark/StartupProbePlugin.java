package io.piececast.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.SparkFiles;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;

/** A job's own plugin, which reads {@code --files} and {@code --archives} as it starts. */
public final class StartupProbePlugin implements SparkPlugin {
    static final String FILE = "startup.bin";
    static final String ARCHIVE = "startup-model";

    /** It is in the unpacked archive, so a second unpacking would delete it. */
    static final String RESULT = ARCHIVE + "/result.txt";

    @Override
    public DriverPlugin driverPlugin() {
        return null;
    }

    @Override
    public ExecutorPlugin executorPlugin() {
        return new ExecutorPlugin() {
            @Override
            public void init(PluginContext context, Map<String, String> fromDriver) {
                try {
                    boolean intact = SampleFiles.isAddedFileIntact(FILE)
                            && SampleFiles.isAddedFileIntact(ARCHIVE + "/" + SampleFiles.ARCHIVE_ENTRY);
                    Files.writeString(Path.of(SparkFiles.get(RESULT)), String.valueOf(intact));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
    }
}
