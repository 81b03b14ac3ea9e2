package io.piececast.spark.sql;

/** Writes to the plugin's logger. */
final class SqlLog {
    private static final System.Logger LOGGER = System.getLogger("io.piececast.spark");

    private SqlLog() {}

    static void warn(String line) {
        LOGGER.log(System.Logger.Level.WARNING, line);
    }
}
