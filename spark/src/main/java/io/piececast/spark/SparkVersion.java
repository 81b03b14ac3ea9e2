package io.piececast.spark;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which versions of Spark the plugin runs on. 4.2 is the first that supports Java 25. */
final class SparkVersion {
    private static final int MIN_MAJOR = 4;
    private static final int MIN_MINOR = 2;
    private static final Pattern MAJOR_AND_MINOR = Pattern.compile("(\\d{1,9})\\.(\\d{1,9})");

    private SparkVersion() {}

    /** Returns the warning for a {@code version} that is too old. One that cannot be parsed is left to {@link FactoryInstaller}. */
    static Optional<String> findProblem(String version) {
        Matcher matcher = MAJOR_AND_MINOR.matcher(version);
        if (!matcher.lookingAt()) {
            return Optional.empty();
        }
        int major = Integer.parseInt(matcher.group(1));
        int minor = Integer.parseInt(matcher.group(2));
        if (major > MIN_MAJOR || (major == MIN_MAJOR && minor >= MIN_MINOR)) {
            return Optional.empty();
        }
        return Optional.of("Piececast needs Spark " + MIN_MAJOR + "." + MIN_MINOR + " or later, and this is Spark "
                + version + ". The plugin is off, so sc.broadcast and SQL joins run on stock Spark.");
    }
}
