package io.piececast.runtime.config;

import java.util.regex.Pattern;

/**
 * One key and value as written, before validation.
 *
 * @param layer where it was written
 * @param source the location, for messages
 */
record ConfigEntry(ConfigLayer layer, String source, String name, String text) {
    /** In ascending order of precedence. */
    enum ConfigLayer {
        FILE,
        ENVIRONMENT,
        SYSTEM,
        CODE
    }

    private static final Pattern PADDING = Pattern.compile("^[\\h\\v\\u200B\\uFEFF]+|[\\h\\v\\u200B\\uFEFF]+$");

    ConfigEntry {
        name = PADDING.matcher(name).replaceAll("");
        text = PADDING.matcher(text).replaceAll("");
    }

    /** Omits the value, which may be a secret. */
    @Override
    public String toString() {
        return name + " (" + source + ")";
    }
}
