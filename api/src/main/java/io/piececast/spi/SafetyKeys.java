package io.piececast.spi;

import io.piececast.config.ConfigKey;
import java.io.ObjectInputFilter;

/** The keys that restrict what a factory may do. A factory lists those that it enforces: see {@link FactoryProvider}. */
public final class SafetyKeys {
    /** Enforced by writing no value to a disk unencrypted if it is false. */
    public static final ConfigKey<Boolean> PLAINTEXT = ConfigKey.ofBoolean("piececast.store.plaintext")
            .defaultValue(true)
            .doc(
                    "Whether tables and files may be stored on disk unencrypted. If not, each JVM keeps a table in its own memory, and files are rejected.");

    /** Enforced by passing every value through the serializer of the factory's context. */
    public static final ConfigKey<Long> VALUE_MAX_SIZE = ConfigKey.ofSize("piececast.value.max.size", 1, Long.MAX_VALUE)
            .defaultDescribedAs("what the store holds")
            .doc("The largest value, before compression, that this manager publishes or fetches.");

    /** Enforced as {@link #VALUE_MAX_SIZE} is. Its value has the syntax of {@link ObjectInputFilter.Config#createFilter}. */
    public static final ConfigKey<String> ALLOWED_CLASSES = ConfigKey.of(
                    "piececast.serializer.allow", "patterns", SafetyKeys::parseClassPatterns)
            .defaultDescribedAs("any class")
            .doc(
                    "The only classes that a value may hold when it is read, with any serializer: names, or patterns such as com.acme.** and java.base/*, separated by commas.");

    private SafetyKeys() {}

    private static String parseClassPatterns(String text) {
        String patterns = text.replaceAll("[,;\\h]+", ";");
        if (!patterns.matches("[\\p{L}\\p{N}_$./*!=;]+") || ObjectInputFilter.Config.createFilter(patterns) == null) {
            throw new IllegalArgumentException(
                    "expected class names or patterns such as com.acme.**, separated by commas");
        }
        return patterns;
    }
}
