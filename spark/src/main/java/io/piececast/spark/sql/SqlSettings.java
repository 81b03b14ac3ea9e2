package io.piececast.spark.sql;

import io.piececast.config.ConfigKey;
import org.apache.spark.SparkConf;

/** The settings of SQL joins, which a session may override. It loads no class of Spark SQL, which a job may lack. */
public final class SqlSettings {
    /** Whether broadcast hash joins use mapped relations. */
    public static final ConfigKey<Boolean> ENABLED = ConfigKey.ofBoolean("piececast.sql.enabled")
            .defaultDescribedAs("true, and false in local mode")
            .doc("Whether SQL broadcast joins probe a mapped relation.");

    /** The least size of a mapped relation's rows. */
    public static final ConfigKey<Long> MIN_SIZE = ConfigKey.ofSize("piececast.sql.min.size", 0, Long.MAX_VALUE)
            .defaultValue(4L << 20)
            .doc("A build side whose rows are smaller than this gets Spark's own relation.");

    private static final String EXTENSIONS = "spark.sql.extensions";

    private SqlSettings() {}

    /** Makes each session of the context with this {@code conf} load {@link JoinExtensions}, after the job's own. */
    public static void addExtensions(SparkConf conf) {
        String configured = conf.get(EXTENSIONS, "");
        String name = SqlSettings.class.getPackageName() + ".JoinExtensions";
        if (!configured.contains(name)) {
            conf.set(EXTENSIONS, configured.isBlank() ? name : configured + "," + name);
        }
    }
}
