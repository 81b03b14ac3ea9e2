package io.piececast.runtime.plugin;

import io.piececast.ConfigException;
import io.piececast.config.Config;
import io.piececast.config.ConfigKey;
import java.util.List;

/** Restricts the formats that a manager's factories may use, and so the kinds of value that a token can make it decode. */
public final class FormatAllowList {
    public static final ConfigKey<String> KEY = ConfigKey.ofString("piececast.format.allow")
            .defaultDescribedAs("every format")
            .doc(
                    "The only formats that this manager reads or publishes, separated by commas. With files alone, it deserializes no object.");

    private FormatAllowList() {}

    /** Returns an empty list if {@link #KEY} is not set. */
    static List<String> getNames(Config config) {
        return config.find(KEY).isPresent() ? List.of(config.get(KEY).split("[,\\h]+", -1)) : List.of();
    }

    /** Throws a {@link ConfigException} if {@link #KEY} is set and does not list {@code formatName}. */
    public static void checkAllowed(Config config, String formatName) {
        List<String> names = getNames(config);
        if (!names.isEmpty() && !names.contains(formatName)) {
            throw new ConfigException("This value has the format '" + formatName + "', which " + KEY + "="
                    + config.get(KEY) + " (" + config.source(KEY) + ") does not list.");
        }
    }
}
