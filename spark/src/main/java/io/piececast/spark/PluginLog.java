package io.piececast.spark;

import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Writes to Spark's log, and sends the rest of Piececast's lines there too. Each has the word Piececast. */
final class PluginLog {
    /** A strong reference, since the JDK drops the handlers of a logger that is collected. */
    private static final Logger LIBRARY_LOGGER = Logger.getLogger("io.piececast");

    private static final System.Logger PLUGIN_LOGGER = System.getLogger("io.piececast.spark");

    static {
        LIBRARY_LOGGER.addHandler(new SLF4JBridgeHandler() {
            // Spark's log pattern shows only the last part of a logger's name, which for the plugin is "spark".
            @Override
            public void publish(LogRecord entry) {
                if (!String.valueOf(entry.getMessage()).contains("Piececast")) {
                    entry.setMessage("Piececast: " + entry.getMessage());
                }
                super.publish(entry);
            }
        });
        LIBRARY_LOGGER.setUseParentHandlers(false);
    }

    private PluginLog() {}

    static void info(String line) {
        PLUGIN_LOGGER.log(System.Logger.Level.INFO, line);
    }

    static void warn(String line) {
        PLUGIN_LOGGER.log(System.Logger.Level.WARNING, line);
    }
}
