package io.piececast.cli;

import io.piececast.BroadcastManager;
import io.piececast.config.ConfigKey;
import io.piececast.runtime.config.ConfigParser;
import io.piececast.runtime.config.ConfigSources;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that names a properties file. */
final class ConfigOption {
    private static final String JMX = "piececast.jmx";

    @Option(names = "--config", paramLabel = "FILE", description = "Read this file in place of piececast.properties.")
    private @Nullable Path file;

    BroadcastManager open() {
        return builder().open();
    }

    BroadcastManager.Builder builder() {
        return file == null
                ? BroadcastManager.builder()
                : BroadcastManager.builder().file(file);
    }

    /** Disables JMX unless it is configured, since starting the MBean server takes about 0.2 s of CPU time. */
    BroadcastManager.Builder createTransferBuilder() {
        return isSet(JMX) ? builder() : builder().set(JMX, "false");
    }

    /** Returns whether the file, the environment or a system property gives a key. Opening a manager checks them. */
    boolean isSet(String name) {
        ConfigKey<String> key = ConfigKey.of(name, "text", text -> text);
        return ConfigParser.parse(
                        List.of(key), ConfigSources.ofProcess(file, Main.class.getClassLoader()), problem -> {})
                .isSet(key);
    }

    /** Returns the flags that give another JVM the settings of {@link #createTransferBuilder}. */
    List<String> getJvmFlags() {
        List<String> flags = new ArrayList<>();
        if (file != null) {
            flags.add("-Dpiececast.config=" + file);
        }
        if (!isSet(JMX)) {
            flags.add("-D" + JMX + "=false");
        }
        return flags;
    }
}
